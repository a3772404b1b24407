// The report's data, and what follows from it. This file and the next two are joined into one script.

/**
 * @typedef {object} Figure
 * @property {string} uri
 * @property {string} kind
 * @property {string} status
 * @property {string?} modifier
 * @property {string?} stage
 * @property {string?} purpose
 * @property {string} source_ledger
 * @property {string[]} tests
 * @property {string[]} unresolved
 * @property {number} level
 * @property {number?} cycle
 * @property {boolean} is_orphan
 * @property {boolean} is_work
 */
/** @typedef {[from: number, kind: string, to: number]} Edge */
/** @typedef {{from: number[], kind: string, to: number[]}} Bundle An edge from each of `from` to each of `to`. */
/** @typedef {{severity: string, message: string, place: {path: string, line: number?}}} Finding */
/** @typedef {{projection_id: string, figures: Figure[], edges: Edge[], bundles: Bundle[], buildable: number[], findings: Finding[]}} Picture */
/** @typedef {{agent: string, scope: string, expires_at: string, uri: string?}} Claim */
/** @typedef {{text: string, status: string, blocked: boolean, claimed_by: string?}} Task */
/** @typedef {{space: {name: string}, now: string, active_claims: Claim[], tasks: Task[], warnings: string[]}} Brief */
/** @typedef {{id: string, status: string, headline: string, closed: object?}} Assumption */
/** @typedef {{assumptions: Assumption[], series: Record<string, number>[]}} Burndown */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{picture: Picture?, order: number[], brief: Brief, burndown: Burndown?}} */
const data = JSON.parse(byId("data").textContent ?? "");
const figures = data.picture?.figures ?? [];
const edges = data.picture?.edges ?? [];
const bundles = data.picture?.bundles ?? [];
const buildable = data.picture?.buildable ?? [];

/** @type {Edge[][]} */
const outgoing = figures.map(() => []);
/** @type {Edge[][]} */
const incoming = figures.map(() => []);
for (const edge of edges) {
  outgoing[edge[0]].push(edge);
  incoming[edge[2]].push(edge);
}
/** @type {Bundle[][]} */
const bundlesFrom = figures.map(() => []);
/** @type {Bundle[][]} */
const bundlesTo = figures.map(() => []);
for (const bundle of bundles) {
  for (const at of bundle.from) bundlesFrom[at].push(bundle);
  for (const at of bundle.to) bundlesTo[at].push(bundle);
}

/** @param {Edge[]} some */
function distinct(some) {
  return [...new Map(some.map((edge) => [edge.join(), edge])).values()];
}

/** The edges from a figure, with those in bundles. @param {number} at */
function edgesFrom(at) {
  const bundled = bundlesFrom[at].flatMap(({ kind, to }) => to.map((end) => /** @type {Edge} */ ([at, kind, end])));
  return distinct([...outgoing[at], ...bundled]);
}

/** The edges to a figure, with those in bundles. @param {number} at */
function edgesTo(at) {
  const bundled = bundlesTo[at].flatMap(({ from, kind }) => from.map((end) => /** @type {Edge} */ ([end, kind, at])));
  return distinct([...incoming[at], ...bundled]);
}

/** The class that colours a figure. @param {Figure} figure */
function look({ status, modifier }) {
  if (status === "VERIFIED") return "verified";
  if (modifier === "BLOCKED") return "blocked";
  if (modifier === "SKIPPED" || modifier === "RETIRED") return "aside";
  return { WIP: "wip", IN_REVIEW: "review" }[status] ?? "planned";
}

/** @param {Figure} figure */
function standing({ status, modifier }) {
  return modifier ? `${status} (${modifier})` : status;
}

/** @param {Figure} figure */
function shortName({ uri }) {
  return uri.slice(uri.indexOf("://") + 3);
}

/** What must be retested if a figure changes, by the rule of `query impact`. @param {number} changed */
function impactOf(changed) {
  /** @param {Edge} edge */
  const isContainment = ([from, kind]) => kind === "part_of" && figures[from].kind === "capability";
  /** @param {number} at */
  const withCapabilities = (at) => [at, ...incoming[at].filter(isContainment).map(([from]) => from)];
  const reached = new Set(withCapabilities(changed));
  const passed = new Set();
  for (const at of reached) {
    for (const target of [at, ...outgoing[at].filter(isContainment).map(([, , to]) => to)]) {
      if (passed.has(target)) continue;
      passed.add(target);
      for (const [from, kind] of incoming[target]) {
        if (!["blocked_by", "calls", "passes_through"].includes(kind)) continue;
        for (const dependant of withCapabilities(from)) reached.add(dependant);
      }
      for (const bundle of bundlesTo[target]) {
        if (bundle.kind !== "blocked_by" || passed.has(bundle)) continue;
        passed.add(bundle);
        for (const dependant of bundle.from.flatMap(withCapabilities)) reached.add(dependant);
      }
    }
  }
  reached.delete(changed);
  return [...reached].sort((a, b) => a - b);
}
