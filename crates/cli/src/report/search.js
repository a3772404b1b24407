// `query search`, over the words that the binary found in each item. A test compares the two.

/** What a match is worth in the name, the title, the description, and anywhere else. */
const FIELD_WEIGHTS = [3, 2, 1, 0.5];
const SHORTEST_STEM = 3;
const encoder = new TextEncoder();

/** In lower case. `hold_seat` is two words, and `holdSeat` is those two and itself. @param {string} text */
function wordsOf(text) {
  const words = (text.match(/[\p{Alphabetic}\p{N}]+/gu) ?? []).flatMap((whole) => {
    const parts = whole.split(/(?<=\p{Lowercase})(?=\p{Uppercase})/u);
    return parts.length > 1 ? [...parts, whole] : parts;
  });
  // Letter by letter, as the binary does it: a final sigma gets no form of its own.
  return words.map((word) => Array.from(word, (letter) => letter.toLowerCase()).join(""));
}

/** The binary measures words in UTF-8. @param {string} text */
function byteLength(text) {
  return encoder.encode(text).length;
}

/** @param {string} wanted @param {string} word */
function likeness(wanted, word) {
  const isStem = (/** @type {string} */ stem, /** @type {string} */ whole) =>
    whole.startsWith(stem) && byteLength(stem) >= SHORTEST_STEM;
  if (wanted === word) return 1;
  if (isStem(wanted, word) || (isStem(word, wanted) && byteLength(wanted) <= byteLength(word) + 3)) return 0.7;
  return word.includes(wanted) && byteLength(wanted) > SHORTEST_STEM ? 0.4 : 0;
}

/** For each field, the places of the items that have each word there. @type {Map<string, number[]>[]} */
const wordIndex = [];

/** @param {number} field */
function indexOfField(field) {
  /** @type {Map<string, number[]>} */
  const index = new Map();
  for (const { at, entity, record } of items) {
    for (const word of (entity ?? record)?.words[field].split(" ") ?? []) {
      const places = index.get(word);
      if (places) places.push(at);
      else index.set(word, [at]);
    }
  }
  return index;
}

/** For each item that matches one word, how well. @param {string} wanted */
function scoresFor(wanted) {
  /** @type {Map<number, number>} */
  const scores = new Map();
  for (const [field, weight] of FIELD_WEIGHTS.entries()) {
    wordIndex[field] ??= indexOfField(field);
    for (const [word, places] of wordIndex[field]) {
      const score = weight * likeness(wanted, word);
      if (score > 0) for (const at of places) scores.set(at, Math.max(scores.get(at) ?? 0, score));
    }
  }
  return scores;
}

/** The entities and decision records that match, the best first. @param {string} text */
function search(text) {
  /** @type {Map<number, number>} */
  const totals = new Map();
  for (const scores of wordsOf(text).map(scoresFor)) {
    const rarity = Math.log(1 + entities.length / Math.max(1, scores.size));
    for (const [at, score] of scores) totals.set(at, (totals.get(at) ?? 0) + (FIELD_WEIGHTS[0] + score) * rarity);
  }
  const asciiLowerCase = (/** @type {string} */ name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const asked = asciiLowerCase(text.trim());
  const ranked = Array.from(totals, ([at, total]) => {
    const { id, uri, title, entity } = items[at];
    const isNamed = [id, uri, entity?.short_name ?? title].some((name) => asciiLowerCase(name) === asked);
    return { at, named: Number(isNamed), score: Math.trunc(total * 1e6), length: byteLength(id) };
  });
  ranked.sort((a, b) => b.named - a.named || b.score - a.score || a.length - b.length || a.at - b.at);
  return ranked.map(({ at }) => items[at]);
}

// What follows is in the store, which `query search` does not read.

/** @param {string} text */
function searchAddedTasks(text) {
  const wanted = wordsOf(text);
  const matches = (/** @type {string} */ word) => wanted.some((it) => likeness(it, word) > 0);
  return items.filter(({ task }) => task && wordsOf(`${task.id} ${task.text} ${task.description ?? ""}`).some(matches));
}

/** The items that have these names, each once. @param {(string | null)[]} names */
function itemsCalled(names) {
  return [...new Set(names)].flatMap((name) => itemsByUri.get(name ?? "") ?? []);
}

/** What the agent of this name has claimed, on any machine, the newest first. @param {string} text */
function searchByAgent(text) {
  const name = text.trim().toLowerCase();
  const own = data.attempts.filter(({ agent }) => [agent, agent.split("@")[0]].some((it) => it.toLowerCase() === name));
  return itemsCalled(own.map(({ task }) => task));
}

/** The items about which somebody has said all of these words, or that landed as this commit. @param {string} text */
function searchWhatWasSaid(text) {
  const terms = text.toLowerCase().split(/\s+/);
  const hasAll = (/** @type {unknown[]} */ ...texts) => {
    const said = texts.flat(2).filter(Boolean).join("\n").toLowerCase();
    return terms.every((term) => said.includes(term));
  };
  const attempts = data.attempts.filter(({ agent, note, other_notes, summary, question, run, landing }) => {
    const why = landing?.outcome === "sent_back" && [landing.cause, landing.files, landing.failed_check?.output];
    const isItsCommit = landing?.outcome === "landed" && landing.commit.startsWith(terms[0]) && terms[0].length >= 7;
    return isItsCommit || hasAll(agent, note, other_notes, summary, question, run?.detail, why);
  });
  return itemsCalled([
    ...attempts.map(({ task }) => task),
    ...data.answers.filter(({ by, questions, text }) => hasAll(by, questions, text)).map(({ task }) => task),
    ...data.decisions.filter(({ author, text }) => hasAll(author, text)).flatMap(({ about }) => about),
  ]);
}

/** All that matches, under headings. Each item is under the first that it belongs to. @param {string} text */
function searchEverything(text) {
  /** @type {[heading: string, found: Item[]][]} */
  const groups = [
    [`Worked on by ${text.trim()}`, searchByAgent(text)],
    ["Matches", search(text)],
    ["Among the added tasks", searchAddedTasks(text)],
    ["In attempts, notes and decisions", searchWhatWasSaid(text)],
  ];
  const seen = new Set();
  for (const group of groups) group[1] = group[1].filter((item) => !seen.has(item) && seen.add(item));
  return groups;
}
