// Entities, decision records and our own tasks as one list of items, and the walks over the binary's graphs.

/** Where an item can stand, in the order of a list, with its label and the class that colours it. */
const STATES = {
  claimed: ["claimed", "active"],
  in_progress: ["in progress", "active"],
  in_review: ["in review", "active"],
  begun: ["begun", "ready"],
  ready: ["ready", "ready"],
  assigned: ["assigned", "active"],
  done_but_open: ["done, still open", "finished"],
  blocked: ["blocked", "alarm"],
  open: ["open", "waiting"],
  waiting: ["waiting", "waiting"],
  deferred: ["set aside", "aside"],
  withheld: ["not offered", "aside"],
  finished: ["finished", "finished"],
  cancelled: ["cancelled", "aside"],
  not_work: ["not work", "aside"],
};
/** @typedef {keyof typeof STATES} State */

/** The causes for which somebody has to change the ledger, in words. */
const STUCK = new Map([
  ["unresolved_need", "needs something that no ledger declares"],
  ["cycle", "waits for itself, in a cycle"],
  ["blocked", "marked as blocked"],
]);

const OWN_TASKS = "our own tasks";

/**
 * @typedef {object} Item
 * @property {number} at Its place in `items`, which for an entity is its place in the outline too.
 * @property {string} uri Or the id of one of our own tasks.
 * @property {string} id
 * @property {string} title
 * @property {string} kind
 * @property {string} ledger
 * @property {State} state
 * @property {Entity} [entity]
 * @property {DecisionRecord} [record]
 * @property {Task} [task]
 */

/** @param {Claim} claim */
function subjectOf(claim) {
  return claim.current_uri ?? claim.uri ?? claim.task_id ?? "";
}

const claimsBySubject = Map.groupBy(data.claims, subjectOf);
const doneButOpen = new Set(data.done_but_open.map(({ uri }) => uri));
/** For each buildable entity, its place in the order in which work is handed out. */
const urgency = new Map(outline.buildable.map((at, place) => [at, place]));
const entities = outline.entities;

/** @type {Edge[][]} */
const outgoing = entities.map(() => []);
/** @type {Edge[][]} */
const incoming = entities.map(() => []);
for (const edge of outline.edges) {
  outgoing[edge[0]].push(edge);
  incoming[edge[2]].push(edge);
}
/** @type {Bundle[][]} */
const bundlesFrom = entities.map(() => []);
/** @type {Bundle[][]} */
const bundlesTo = entities.map(() => []);
for (const bundle of outline.bundles) {
  for (const at of bundle.from) bundlesFrom[at].push(bundle);
  for (const at of bundle.to) bundlesTo[at].push(bundle);
}

/** The edges from an entity, with those in bundles. @param {number} at @returns {Edge[]} */
function edgesFrom(at) {
  const bundled = bundlesFrom[at].flatMap(({ kind, to }) => to.map((end) => /** @type {Edge} */ ([at, kind, end])));
  return [...outgoing[at], ...bundled];
}

/** The edges to an entity, with those in bundles. @param {number} at @returns {Edge[]} */
function edgesTo(at) {
  const bundled = bundlesTo[at].flatMap(({ from, kind }) => from.map((end) => /** @type {Edge} */ ([end, kind, at])));
  return [...incoming[at], ...bundled];
}

/** @param {Edge} edge */
function isPartOf([, kind]) {
  return kind === "part_of";
}

const partsOf = incoming.map((edges) => [...new Set(edges.filter(isPartOf).map(([part]) => part))]);
const parentsOf = outgoing.map((edges) => [...new Set(edges.filter(isPartOf).map(([, , parent]) => parent))]);

/** One word for what the ledger, `why` and the claims say of an entity. @param {Entity} entity @param {number} at @returns {State} */
function stateOfEntity({ uri, kind, status, modifier, state, cause, is_finished }, at) {
  const life = data.states[uri];
  if (state === null && kind !== "task" && partsOf[at].length === 0) return "not_work";
  if (is_finished && modifier === "SKIPPED") return "deferred";
  if (is_finished) return modifier === "RETIRED" ? "cancelled" : "finished";
  if (life === "finished") return "finished";
  if (claimsBySubject.has(uri) || life === "claimed") return "claimed";
  if (life === "done" || life === "landed") return "done_but_open";
  if (life === "waiting" || life === "in_doubt" || life === "behind") return "waiting";
  if (life === "open" && !urgency.has(at)) return "ready";
  if (STUCK.has(cause ?? "")) return "blocked";
  if (cause === "skipped" || cause === "retired") return "deferred";
  if (state === null) return "open";
  if (urgency.has(at) && life === "open") return state === "ready" ? "ready" : "begun";
  if (state === "in_progress") return status === "IN_REVIEW" ? "in_review" : "in_progress";
  if (life === "assigned") return "assigned";
  return state === "withheld" ? "withheld" : "waiting";
}

/** @param {Task} task @returns {State} */
function stateOfTask({ state }) {
  if (state === "finished" || state === "claimed" || state === "blocked") return state;
  if (state === "done") return "done_but_open";
  return state === "open" ? "ready" : "waiting";
}

/** @param {string} uri */
function withoutScheme(uri) {
  return uri.replace(/^.*?:\/\//, "");
}

/** @type {Item[]} */
const items = [
  ...entities.map((entity, at) => {
    const { uri, title, kind, ledger } = entity;
    return { uri, title, kind, ledger, state: stateOfEntity(entity, at), entity };
  }),
  ...outline.records.map((record) => {
    const { uri, title } = record;
    return { uri, title, kind: "decision", ledger: "decision://", state: /** @type {State} */ ("not_work"), record };
  }),
  ...data.tasks.map((task) => {
    return { uri: task.id, title: task.text, kind: "task", ledger: OWN_TASKS, state: stateOfTask(task), task };
  }),
].map((item, at) => ({ ...item, at, id: withoutScheme(item.uri), title: item.title || withoutScheme(item.uri) }));
const itemsByUri = new Map(items.map((item) => [item.uri, item]));

/** @param {Iterable<number>} places */
function itemsAt(places) {
  return Array.from(places, (at) => items[at]);
}

/** @param {Item} item */
function isUnfinished({ state }) {
  return state !== "finished" && state !== "cancelled" && state !== "not_work";
}

/** The live claims on an item, or on the component that it is a capability of. @param {Item} item */
function claimsOn({ uri, entity }) {
  const component = entity?.component ?? null;
  return claimsBySubject.get(uri) ?? (component === null ? null : claimsBySubject.get(entities[component].uri)) ?? [];
}

const STATE_ORDER = new Map(Object.keys(STATES).map((state, place) => [state, place]));
const collator = new Intl.Collator("en", { numeric: true });

/** As a person counts: 2 before 10. @param {Item} a @param {Item} b */
function byName(a, b) {
  return collator.compare(a.uri, b.uri);
}

/** What is being worked on, then what is next, then the rest by priority. @param {Item} a @param {Item} b */
function byUrgency(a, b) {
  const state = (/** @type {Item} */ item) => STATE_ORDER.get(item.state) ?? 0;
  // `claim next` hands out our own tasks first, in the order in which they were added.
  const turn = (/** @type {Item} */ item) =>
    item.task ? item.at - items.length : (urgency.get(item.at) ?? items.length);
  const priority = (/** @type {Item} */ item) => item.entity?.priority ?? 2;
  return state(a) - state(b) || turn(a) - turn(b) || priority(a) - priority(b) || byName(a, b);
}

/** `start`, and every node that `graph` leads to from it, nearest first. @param {number[][]} graph @param {number} start */
function reach(graph, start) {
  const reached = new Set([start]);
  for (const node of reached) for (const next of graph[node]) reached.add(next);
  return [...reached];
}

/** An entity's parts, their parts, and so on. @param {number} at */
function descendantsOf(at) {
  return reach(partsOf, at).slice(1);
}

/** The work beneath an entity, as `query progress` counts it. @param {number} at @returns {Counts} */
function progressOf(at) {
  const counts = { total: 0, finished: 0, in_progress: 0, ready: 0, blocked: 0, withheld: 0 };
  for (const { state } of descendantsOf(at).map((part) => entities[part])) {
    if (state === null) continue;
    counts[state] += 1;
    counts.total += 1;
  }
  return counts;
}

/** The ledgers have these as ready, and so does `query progress`, which knows no claims. */
const claimedWhileReady = items.filter(({ state, entity }) => state === "claimed" && entity?.state === "ready");

/** How many of those are beneath an entity. @param {number} at */
function claimedBeneath(at) {
  return claimedWhileReady.filter((item) => item.at !== at && reach(parentsOf, item.at).includes(at)).length;
}

/** What `query why` says: all that an entity waits for, and where that waiting ends. @param {number} at */
function obstaclesOf(at) {
  const moments = urgency.has(at) ? [] : reach(outline.waits, 2 * at + 1).filter((it) => it < 2 * entities.length);
  const isEnd = (/** @type {number} */ moment) => moment % 2 === 1;
  const isRoot = (/** @type {number} */ moment) => {
    const { cause, unresolved } = entities[moment >> 1];
    return isEnd(moment) ? cause !== null && cause !== "verified" : unresolved.length > 0;
  };
  const others = (/** @type {number[]} */ some) => [...new Set(some.map((it) => it >> 1))].filter((it) => it !== at);
  return { awaited: others(moments.filter(isEnd)), roots: others(moments.filter(isRoot)) };
}

/** What `query impact` says: what to retest if an entity changes, and with which tests. @param {number} at */
function impactOf(at) {
  const spread = reach(outline.spreads, at).filter((node) => node < entities.length);
  // A change reaches the packages that have it as a dev-dependency, and stops there.
  const testers = spread.flatMap((node) => incoming[node].filter(([, kind]) => kind === "tests_with"));
  const reached = [...new Set([...spread, ...testers.map(([from]) => from)])];
  const tested = new Set(reached.flatMap((node) => [node, entities[node].component ?? node]));
  return { retest: reached.slice(1), tests: [...new Set([...tested].flatMap((node) => entities[node].tests))].sort() };
}
