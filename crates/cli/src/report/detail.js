// The panel that says all about the selected item.

/** @param {string} heading @param {string} text */
function passage(heading, text) {
  return html("section", "group", html("h3", "", heading), html("p", "passage", text));
}

/** @param {string} path */
function pathRow(path) {
  return html("code", "", path);
}

/** @param {[term: string, value: Child][]} pairs */
function properties(pairs) {
  const given = pairs.filter(([, value]) => value);
  return html("dl", "", ...given.flatMap(([term, value]) => [html("dt", "quiet", term), html("dd", "", value)]));
}

/** What holds an entity up. @param {Item} item @param {number[]} awaited @param {number[]} roots */
function obstacleGroups(item, awaited, roots) {
  const waits = group("Waits for", itemsAt(awaited), row);
  const rootRow = (/** @type {Item} */ root) => titledRow(root, stuckBecause(root));
  const ends = itemsAt(roots).sort((a, b) => Number(!stuckBecause(a)) - Number(!stuckBecause(b)));
  const isAllRoots = roots.length === awaited.length && new Set([...roots, ...awaited]).size === roots.length;
  const causes = isAllRoots ? null : group("Root causes", ends, rootRow, { first: 3 });
  const beneath = new Set(descendantsOf(item.at));
  const isInSight = roots.every((at) => !stuckBecause(items[at]) && awaited.slice(0, FIRST_ROWS).includes(at));
  if (!waits || !awaited.every((at) => beneath.has(at))) return [waits, isInSight ? folded(causes) : causes];
  // Open, these would repeat the list of its parts.
  waits.querySelector(".count")?.append(" of its parts");
  return [folded(waits), folded(causes)];
}

/** @param {Item} item */
function partsGroup(item) {
  const parts = group("Parts", itemsAt(partsOf[item.at]).sort(byName), row, { first: 12 });
  const beneath = allPartsOf(item);
  const attempts = attemptsAt(beneath);
  const effort = attempts.length > 0 && facts(`${counted(attempts.length, "attempt")} at them`, ...effortOf(attempts));
  parts?.querySelector("h3")?.after(...present([...progressSummary(countsOf(beneath)), effort]));
  return parts;
}

/** The entity at one end of each edge, once, with the kinds of its edges. @param {string} heading @param {Edge[]} edges @param {0 | 2} end */
function edgeGroup(heading, edges, end) {
  const byItem = [...Map.groupBy(edges, (edge) => items[edge[end]])].sort(([a], [b]) => byName(a, b));
  return group(heading, byItem, ([item, own]) => {
    const kinds = [...new Set(own.map(([, kind]) => (kind === "blocked_by" ? "needs" : inWords(kind))))].join(", ");
    return titledRow(item, kinds !== "needs" && kinds);
  });
}

/** The declared edges, without what is listed as a wait, a part or a parent. @param {number} at @param {Set<number>} awaited */
function relationGroups(at, awaited) {
  const [from, to] = [edgesFrom(at), edgesTo(at)].map((edges) => edges.filter((edge) => !isPartOf(edge)));
  const rest = from.filter(([, , other]) => !awaited.has(other));
  return [
    edgeGroup(rest.length < from.length ? "Also depends on" : "Depends on", rest, 2),
    edgeGroup("What depends on it", to, 0),
  ];
}

/** The decisions about an item, its parents or its parts, or about the files that it and its parts name. @param {Item} item */
function decisionGroups(item) {
  const own = [item, ...allPartsOf(item)];
  const files = own.flatMap(({ entity }) => entity?.files ?? []);
  const names = new Set([...[...lineOf(item), ...own].map(({ uri }) => uri), ...files]);
  const parts = new Set(own.slice(1).map(({ uri }) => uri));
  const answers = data.answers.filter(({ task, questions }) => parts.has(task) && questions.length > 0);
  const answerRow = (/** @type {Answer} */ { task, questions, text, by, at }) =>
    plainRow(`${questions.join(" ")} → ${text}`, by, moment(at), mention(task));
  const isAbout = (/** @type {{about: string[]}} */ { about }) => about.some((name) => names.has(name));
  const records = items.filter(({ record }) => record && record.standing !== "ended" && isAbout(record));
  return [
    group("Decisions", data.decisions.filter(isAbout), decisionRow),
    group("Answers about its parts", answers.toReversed(), answerRow),
    group("Decision records", records, recordRow),
  ];
}

/** @param {Item} item @param {Entity} entity @returns {Child[]} */
function entitySections(item, entity) {
  const [{ awaited, roots }, { retest, tests }] = [obstaclesOf(item.at), impactOf(item.at)];
  const findings = outline.findings.filter(({ subject }) => subject === item.uri);
  const passages = entity.passages.filter(([, text]) => text !== item.title).map((it) => passage(...it));
  // Our word for a task's tick would suggest a check that nobody has made.
  const status = entity.kind === "task" ? null : entity.status;
  const stage = [entity.stage ?? status, entity.modifier].filter(Boolean).map(String).map(inWords);
  return [
    html(
      "p",
      "actions",
      button("", () => leaveFor({ view: "graph", around: item.uri }), "Show in the graph"),
      partsOf[item.at].length > 0 &&
        button("", () => leaveFor({ ...NOTHING_NARROWED, view: "list", parent: item.uri }), "List its work"),
    ),
    nextStep(item),
    attemptsGroup(item),
    properties([
      ["Part of", facts(...itemsAt(parentsOf[item.at]).map(({ uri }) => mention(uri)))],
      ["Assignee", entity.assignee],
      ["Labels", entity.labels.join(", ")],
      ["Declared in", entity.source],
      ["Status there", item.state !== "not_work" && [...new Set(stage)].join(", ")],
    ]),
    entity.is_orphan && html("p", "notice", "No entry point reaches it."),
    group("Problems", findings, ({ message }) => plainRow(message)),
    ...obstacleGroups(item, awaited, roots),
    passages[0],
    partsGroup(item),
    ...passages.slice(1),
    ...decisionGroups(item),
    ...relationGroups(item.at, new Set(awaited)),
    group("Files", entity.files, pathRow),
    group("Tests to run if it changes", tests, pathRow, { first: 8 }),
    folded(group("To retest if it changes", itemsAt(retest), row, { first: 12 })),
  ];
}

/** @param {DecisionRecord} record @returns {Child[]} */
function recordSections({ source, date, successor, decision, about }) {
  return [
    properties([
      ["Date", date?.slice(0, 10)],
      ["Superseded by", successor && mention(successor)],
      ["Declared in", source],
    ]),
    decision && passage("Decision", decision),
    group("About", about, mention),
  ];
}

/** @param {Item} item @param {Task} task @returns {Child[]} */
function taskSections(item, { blocked_by, description, discovered_from }) {
  const labelRow = (/** @type {string} */ label) => {
    const need = itemsByUri.get(label);
    return need ? row(need) : plainRow(label);
  };
  return [
    nextStep(item),
    attemptsGroup(item),
    properties([
      ["Added with", "task add"],
      ["Found during", discovered_from && mention(discovered_from)],
    ]),
    description && passage("Description", description),
    group("Needs", blocked_by, labelRow),
    ...decisionGroups(item),
  ];
}

/** On a narrow screen the panel covers the page. */
function detailCoversPage() {
  return !byId("detail").hidden && byId("detail").offsetLeft === 0;
}

/** Goes to another view, and gets out of its way. @param {Partial<Choices>} changes */
function leaveFor(changes) {
  choose({ ...changes, item: detailCoversPage() ? "" : chosen.item });
}

/** @param {Item} item @returns {Child[]} */
function itemSections(item) {
  const { entity, record, task } = item;
  const left = data.attempts_left_out;
  return [
    html("h2", "", item.title),
    ...(entity ? entitySections(item, entity) : []),
    ...(record ? recordSections(record) : []),
    ...(task ? taskSections(item, task) : []),
    item.isTask && left > 0 && html("p", "notice", `The page lacks the project's oldest ${counted(left, "attempt")}.`),
  ];
}

function showDetail() {
  const [detail, item] = [byId("detail"), itemsByUri.get(chosen.item)];
  detail.hidden = !chosen.item;
  if (detail.hidden) return detail.replaceChildren();
  const top = html(
    "div",
    "top",
    item ? badgesOf(item) : badge("aside", "gone"),
    html("span", "quiet", item && item.uri !== item.title && item.uri),
    button("", () => choose({ item: "" }), "Close"),
  );
  detail.replaceChildren(top, ...present(item ? itemSections(item) : [goneNotice(chosen.item)]));
  detail.scrollTop = 0;
}
