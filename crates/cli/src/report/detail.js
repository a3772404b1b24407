// The panel that says all about the selected item.

/** Why a tracker would not hand an item out. */
const WITHHELD = new Map([
  ["custom_status", "Its tracker does not take its status, or its parent's, as ready."],
  ["other_tag", "It is not in the tag that is in use."],
  ["finished_parent", "It is a subtask of a finished task."],
  ["not_approved", "Its plan is not approved."],
  ["for_person", "It is for a person to do."],
  ["set_aside", "Its author has set it aside."],
  ["pinned", "It is pinned, as a standing note."],
]);

/** @param {Item} parent */
function progressBeneath({ at }) {
  return progressSummary(progressOf(at), claimedBeneath(at));
}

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
  const rootRow = (/** @type {Item} */ root) => titledRow(root, root.entity && stuckBecause(root.entity));
  const ends = itemsAt(roots).sort((a, b) => Number(b.state === "blocked") - Number(a.state === "blocked"));
  const isAllRoots = roots.length === awaited.length && new Set([...roots, ...awaited]).size === roots.length;
  const causes = isAllRoots ? null : group("Root causes", ends, rootRow, { first: 3 });
  const beneath = new Set(descendantsOf(item.at));
  const isInSight = roots.every((at) => items[at].state !== "blocked" && awaited.slice(0, FIRST_ROWS).includes(at));
  if (!waits || !awaited.every((at) => beneath.has(at))) return [waits, isInSight ? folded(causes) : causes];
  // Open, these would repeat the list of its parts.
  waits.querySelector(".count")?.append(" of its parts");
  return [folded(waits), folded(causes)];
}

/** @param {Item} item */
function partsGroup(item) {
  const parts = group("Parts", itemsAt(partsOf[item.at]).sort(byName), row, { first: 12 });
  parts?.querySelector("h3")?.after(...progressBeneath(item));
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

/** The decisions about an item or its parents. @param {Item} item */
function decisionGroups(item) {
  const names = new Set(item.entity ? itemsAt(reach(parentsOf, item.at)).map(({ uri }) => uri) : [item.uri]);
  const isAbout = (/** @type {{about: string[]}} */ { about }) => about.some((name) => names.has(name));
  const records = items.filter(({ record }) => record && record.standing !== "ended" && isAbout(record));
  return [
    group("Decisions", data.decisions.filter(isAbout), decisionRow),
    group("Decision records", records, recordRow),
  ];
}

/** @param {Item} item @param {Entity} entity @returns {Child[]} */
function entitySections(item, entity) {
  const [{ awaited, roots }, { retest, tests }] = [obstaclesOf(item.at), impactOf(item.at)];
  const stuck = stuckBecause(entity);
  const findings = outline.findings.filter(({ subject }) => subject === item.uri);
  const passages = entity.passages.filter(([, text]) => text !== item.title).map((it) => passage(...it));
  const stage = [entity.stage ?? entity.status, entity.modifier].filter(Boolean).map(String).map(inWords);
  return [
    html(
      "p",
      "actions",
      button("", () => leaveFor({ view: "graph", around: item.uri }), "Show in the graph"),
      partsOf[item.at].length > 0 &&
        button("", () => leaveFor({ view: "list", parent: item.uri, status: partsStatus(item) }), "List its work"),
    ),
    properties([
      ["Part of", facts(...itemsAt(parentsOf[item.at]).map(({ uri }) => mention(uri)))],
      ["Assignee", entity.assignee],
      ["Labels", entity.labels.join(", ")],
      ["Declared in", entity.source],
      ["Status there", item.state !== "not_work" && [...new Set(stage)].join(", ")],
    ]),
    stuck && findings.length === 0 && html("p", "notice", `Stuck: ${stuck}.`),
    entity.withheld && html("p", "notice", WITHHELD.get(entity.withheld) ?? inWords(entity.withheld)),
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

/** A parent whose work is all done would otherwise get an empty list. @param {Item} parent */
function partsStatus({ at }) {
  return itemsAt(descendantsOf(at)).some(isUnfinished) ? "" : "any";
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
function taskSections(item, { blocked_by }) {
  const labelRow = (/** @type {string} */ label) => {
    const need = itemsByUri.get(label);
    return need ? row(need) : plainRow(label);
  };
  return [properties([["Declared in", OWN_TASKS]]), group("Needs", blocked_by, labelRow), ...decisionGroups(item)];
}

/** On a narrow screen the panel covers the page. */
function detailCoversPage() {
  return !byId("detail").hidden && byId("detail").offsetLeft === 0;
}

/** Goes to another view, and gets out of its way. @param {Partial<Choices>} changes */
function leaveFor(changes) {
  choose({ ...NO_FILTERS, ...changes, item: detailCoversPage() ? "" : chosen.item });
}

function showDetail() {
  const [detail, item] = [byId("detail"), itemsByUri.get(chosen.item)];
  detail.hidden = !item;
  if (!item) return detail.replaceChildren();
  const { entity, record, task } = item;
  const sections = [
    html(
      "div",
      "top",
      badgesOf(item),
      html("span", "quiet", item.uri !== item.title && item.uri),
      button("", () => choose({ item: "" }), "Close"),
    ),
    html("h2", "", item.title),
    ...claimsOn(item).map((claim) => html("div", "notice", claimFacts(claim), ...noteAndSummary(claim))),
    ...(entity ? entitySections(item, entity) : []),
    ...(record ? recordSections(record) : []),
    ...(task ? taskSections(item, task) : []),
  ];
  detail.replaceChildren(...present(sections));
  detail.scrollTop = 0;
}
