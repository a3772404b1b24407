// Entities, decision records and added tasks as one list of items, and the walks over the binary's graphs.

/**
 * Where an item can stand, in the order of a list, with its label and the class that colours it. A task's state is the
 * binary's, as `standup` counts it. Only `group` and `not_work`, which no task has, are the page's own.
 */
const STATES = {
  claimed: ["claimed", "active"],
  in_progress: ["in progress", "active"],
  open: ["free", "ready"],
  assigned: ["assigned", "active"],
  done: ["done, not landed", "done"],
  landed: ["landed, still open", "done"],
  waiting: ["waiting", "alarm"],
  in_doubt: ["in doubt", "alarm"],
  for_person: ["for a person", "alarm"],
  behind: ["behind", "waiting"],
  blocked: ["blocked", "waiting"],
  group: ["open", "waiting"],
  withheld: ["not offered", "aside"],
  set_aside: ["set aside", "aside"],
  finished: ["finished", "finished"],
  not_work: ["not work", "aside"],
};
/** @typedef {keyof typeof STATES} State */

/** The causes for which somebody has to change the plan, in words. */
const STUCK = new Map([
  ["unresolved_need", "needs something that no plan declares"],
  ["cycle", "waits for itself, in a cycle"],
  ["blocked", "marked as blocked"],
]);

const ADDED_TASKS = "added tasks";

/**
 * @typedef {object} Item
 * @property {number} at Its place in `items`, which for an entity is its place in the outline too.
 * @property {string} uri Or the id of an added task.
 * @property {string} id
 * @property {string} title
 * @property {string} kind
 * @property {string} ledger
 * @property {State} state
 * @property {boolean} isTask Whether `standup` counts it.
 * @property {Entity} [entity]
 * @property {DecisionRecord} [record]
 * @property {Task} [task]
 */

const states = new Map(Object.entries(data.states));
const details = new Map(Object.entries(data.details));
const attemptsByTask = Map.groupBy(data.attempts, ({ task }) => task);
const attemptsById = new Map(data.attempts.map((attempt) => [attempt.id, attempt]));
const liveClaims = data.attempts.filter(({ status }) => status === "active");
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

/** @param {Entity} entity @param {number} at @returns {State} */
function stateOfEntity({ uri, kind, is_work, is_finished, withheld }, at) {
  const state = states.get(uri);
  // A group is never free or blocked itself, but an agent can take it whole.
  if (state && (is_work || ["claimed", "done", "waiting", "in_doubt"].includes(state))) return state;
  if (kind !== "task" && partsOf[at].length === 0) return "not_work";
  if (withheld === "set_aside") return "set_aside";
  return is_finished ? "finished" : "group";
}

/** @param {string} uri */
function withoutScheme(uri) {
  return uri.replace(/^.*?:\/\//, "");
}

/** @type {Item[]} */
const items = [
  ...entities.map((entity, at) => {
    const { uri, title, kind, ledger } = entity;
    return { uri, title, kind, ledger, state: stateOfEntity(entity, at), isTask: entity.is_work, entity };
  }),
  ...outline.records.map((record) => {
    const { uri, title } = record;
    const state = /** @type {State} */ ("not_work");
    return { uri, title, kind: "decision", ledger: "decision://", state, isTask: false, record };
  }),
  ...data.tasks.map((task) => {
    const state = data.states[task.id];
    return { uri: task.id, title: task.text, kind: "task", ledger: ADDED_TASKS, state, isTask: true, task };
  }),
].map((item, at) => ({ ...item, at, id: withoutScheme(item.uri), title: item.title || withoutScheme(item.uri) }));
const itemsByUri = new Map(items.map((item) => [item.uri, item]));

/** @param {Iterable<number>} places */
function itemsAt(places) {
  return Array.from(places, (at) => items[at]);
}

/** @param {Item} item */
function isUnfinished({ state }) {
  return state !== "finished" && state !== "not_work";
}

/** An item, its parents, their parents, and so on. @param {Item} item */
function lineOf(item) {
  return item.entity ? itemsAt(reach(parentsOf, item.at)) : [item];
}

/** The attempts at these items, newest first. @param {Item[]} some */
function attemptsAt(some) {
  const attempts = some.flatMap(({ uri }) => attemptsByTask.get(uri) ?? []);
  return attempts.sort((a, b) => Date.parse(b.claimed_at) - Date.parse(a.claimed_at));
}

/** The live claims on an item, or on a parent that holds it. @param {Item} item */
function claimsOn(item) {
  return attemptsAt(item.state === "claimed" ? lineOf(item) : [item]).filter(({ status }) => status === "active");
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
  // `claim next` hands out added tasks first, in the order in which they were added.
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

/** All that is beneath an item. @param {Item} item */
function allPartsOf(item) {
  return item.entity ? itemsAt(descendantsOf(item.at)) : [];
}

/** @typedef {{total: number, byState: Map<State, number>}} Counts */

/** The tasks among some items, by their states. @param {Item[]} some @returns {Counts} */
function countsOf(some) {
  const tasks = some.filter(({ isTask }) => isTask);
  const groups = Map.groupBy(tasks, ({ state }) => state);
  return { total: tasks.length, byState: new Map(Array.from(groups, ([state, own]) => [state, own.length])) };
}

const itemsByState = Map.groupBy(items.toSorted(byUrgency), ({ state }) => state);

/** @param {State} state */
function inState(state) {
  return itemsByState.get(state) ?? [];
}

/** Why somebody has to change the plan before an item can start, if so. @param {Item} item */
function stuckBecause({ entity }) {
  const reason = STUCK.get(entity?.cause ?? "");
  return entity?.cause === "unresolved_need" ? `${reason}: ${entity.unresolved.join(", ")}` : reason;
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
