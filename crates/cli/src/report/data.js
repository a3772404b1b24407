// What the binary put into the page. A number that stands for an entity is its place in `outline.entities`.

/**
 * @typedef {object} Entity
 * @property {string} uri
 * @property {string?} title
 * @property {string} kind
 * @property {string} status
 * @property {string?} modifier
 * @property {string?} stage
 * @property {Exclude<keyof Counts, "total">?} state
 * @property {boolean} is_finished
 * @property {boolean} is_orphan
 * @property {string?} cause
 * @property {string?} withheld
 * @property {string[]} unresolved
 * @property {number?} priority
 * @property {string?} assignee
 * @property {string} ledger
 * @property {string} source
 * @property {number?} component
 * @property {string[]} labels
 * @property {[heading: string, text: string][]} passages
 * @property {string[]} files
 * @property {string[]} tests
 * @property {string} short_name
 * @property {string[]} words
 */
/**
 * @typedef {object} DecisionRecord
 * @property {string} uri
 * @property {string} title
 * @property {string} decision
 * @property {string} standing
 * @property {string?} successor
 * @property {string?} date
 * @property {string[]} about
 * @property {string} source
 * @property {string[]} words
 */
/** @typedef {[from: number, kind: string, to: number]} Edge */
/** @typedef {{from: number[], kind: string, to: number[]}} Bundle An edge from each of `from` to each of `to`. */
/** @typedef {{severity: string, subject: string, message: string, place: {path: string, line: number?}}} Finding */
/** @typedef {Record<"total" | "finished" | "in_progress" | "ready" | "blocked" | "withheld", number>} Counts */
/** @typedef {Counts & {uri: string}} ProgressRow */
/**
 * @typedef {object} Outline
 * @property {string} projection_id
 * @property {Entity[]} entities
 * @property {DecisionRecord[]} records
 * @property {Edge[]} edges
 * @property {Bundle[]} bundles
 * @property {number[]} buildable
 * @property {Finding[]} findings
 * @property {{overall: Counts, ledgers: ProgressRow[], groups: ProgressRow[]}?} progress
 * @property {number[][]} waits
 * @property {number[][]} spreads
 */
/**
 * @typedef {object} Claim
 * @property {string} id
 * @property {string} agent
 * @property {string} scope
 * @property {string?} title
 * @property {string?} task_id
 * @property {string} [uri]
 * @property {string?} [current_uri]
 * @property {string} claimed_at
 * @property {string} expires_at
 * @property {string} [last_activity_at]
 * @property {string} [last_note]
 * @property {string?} [last_summary]
 * @property {string} [git_branch]
 */
/** @typedef {Claim & {worktree_state: string, commits: number?, dirty: boolean?}} ActiveWork */
/** @typedef {Claim & {ended_at: string, checked: string?, merged: boolean?}} FinishedWork */
/** @typedef {{agents: string[], files: string[], files_total: number}} Overlap */
/** @typedef {{agents: string[], packages: string[], packages_total: number}} PackageOverlap */
/**
 * @typedef {object} Standup
 * @property {{kind: string, task: string, title: string?, text: string, command: string}[]} needs_you
 * @property {ActiveWork[]} active
 * @property {ActiveWork[]} expired
 * @property {number} expired_total
 * @property {(Claim & {ended_at: string})[]} abandoned
 * @property {FinishedWork[]} finished
 * @property {number} finished_total
 * @property {Overlap[]} overlaps
 * @property {number} overlaps_total
 * @property {PackageOverlap[]} package_overlaps
 * @property {number} package_overlaps_total
 * @property {{change: string, text: string, author: string?, at: string}[]} decisions
 */
/** @typedef {{id: string, text: string, status: string, state: string, blocked_by: string[]}} Task */
/** @typedef {{text: string, id: string?, author: string?, time: string?, about: string[]}} Decision */
/** @typedef {{id: string, status: string, headline: string, closed: object?}} Assumption */
/**
 * @typedef {object} ReportData
 * @property {string} name
 * @property {string} now
 * @property {string?} objective
 * @property {Outline?} outline
 * @property {Record<string, string>} states
 * @property {Task[]} tasks
 * @property {Claim[]} claims
 * @property {Standup} standup
 * @property {{uri: string, agent: string, git_branch: string?, closed_there: boolean}[]} done_but_open
 * @property {Decision[]} decisions
 * @property {string[]} open_questions
 * @property {{branch_name: string, branch_only_decisions: string[]}[]} divergence
 * @property {{branch: string?, head_short: string?}?} git
 * @property {string[]} warnings
 * @property {{assumptions: Assumption[], series: Record<string, number>[]}?} burndown
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {ReportData} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @type {Outline} */
const outline = data.outline ?? {
  projection_id: "",
  entities: [],
  records: [],
  edges: [],
  bundles: [],
  buildable: [],
  findings: [],
  progress: null,
  waits: [],
  spreads: [],
};
