// What the binary put into the page. A number that stands for an entity is its place in `outline.entities`.

/**
 * @typedef {object} Entity
 * @property {string} uri
 * @property {string?} title
 * @property {string} kind
 * @property {string} status
 * @property {string?} modifier
 * @property {string?} stage
 * @property {boolean} is_work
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
/**
 * @typedef {object} Outline
 * @property {string} projection_id
 * @property {Entity[]} entities
 * @property {DecisionRecord[]} records
 * @property {Edge[]} edges
 * @property {Bundle[]} bundles
 * @property {number[]} buildable
 * @property {Finding[]} findings
 * @property {number[][]} waits
 * @property {number[][]} spreads
 */
/** @typedef {{command: string, cause: string, output: string}} FailedCheck */
/** @typedef {{cause: string, files: string[], failed_check: FailedCheck?}} SentBack */
/**
 * @typedef {{outcome: "landed", commit: string, tested_with?: string}
 *   | {outcome: "sent_back"} & SentBack
 *   | {outcome: "held", cause: string}
 *   | {outcome: "stalled", cause: string}
 *   | {outcome: "built_on", other: string}
 *   | {outcome: "approved"}} Landing
 */
/**
 * @typedef {object} Attempt A claim, whether or not it has ended.
 * @property {string} id
 * @property {string?} task
 * @property {string?} claimed_as
 * @property {string} title
 * @property {string} agent
 * @property {string} status
 * @property {string} claimed_at
 * @property {string} expires_at
 * @property {string?} ended_at
 * @property {string?} git_branch
 * @property {string?} note
 * @property {[by: string | null, text: string][]} other_notes
 * @property {string?} summary
 * @property {string?} question
 * @property {string?} awaited
 * @property {string?} kept_as
 * @property {string?} checked
 * @property {FailedCheck?} failed_check
 * @property {{outcome: string, detail: string?, milliseconds: number, cost_usd: number?, log: string}?} run
 * @property {Landing?} landing
 */
/** @typedef {{task: string, at: string, by: string?, questions: string[], text: string?}} Answer */
/** @typedef {{kind: string, task: string, title: string?, text: string, command: string}} Need */
/** @typedef {{task: string, title: string?, state: string, detail: string}} Obstacle */
/** @typedef {{task: string, agent: string, ended_at: string?, git_branch: string?, landing: Landing?}} Queued */
/**
 * @typedef {object} ActiveWork
 * @property {string} id
 * @property {string} worktree_state
 * @property {number?} commits
 * @property {boolean?} dirty
 * @property {string} last_activity
 * @property {string} [git_branch]
 */
/** @typedef {{id: string, merged: boolean?, reverted: boolean, state: string?}} FinishedWork */
/** @typedef {{agents: string[], files: string[], files_total: number}} Overlap */
/** @typedef {{agents: string[], packages: string[], packages_total: number}} PackageOverlap */
/**
 * @typedef {object} Standup
 * @property {string?} trunk
 * @property {Need[]} needs_you
 * @property {number} needs_you_total
 * @property {{reason: string, behind: boolean, in_the_way: Obstacle[], in_the_way_total: number}?} idle
 * @property {Obstacle[]} sent_back
 * @property {ActiveWork[]} active
 * @property {ActiveWork[]} expired
 * @property {number} expired_total
 * @property {{id: string}[]} abandoned
 * @property {FinishedWork[]} finished
 * @property {number} finished_total
 * @property {Overlap[]} overlaps
 * @property {number} overlaps_total
 * @property {PackageOverlap[]} package_overlaps
 * @property {number} package_overlaps_total
 * @property {{change: string, text: string, author: string?, at: string}[]} decisions
 */
/**
 * @typedef {object} Task One that `task add` has put into the store.
 * @property {string} id
 * @property {string} text
 * @property {string} status
 * @property {string[]} blocked_by
 * @property {string} [description]
 * @property {string} [discovered_from]
 */
/**
 * @typedef {object} Run The run that wrote the page.
 * @property {boolean} is_over
 * @property {string} began
 * @property {string?} scope
 * @property {string[]} agents
 * @property {number?} cost_usd
 * @property {number?} testing
 * @property {string?} waiting
 * @property {string?} paused_until
 * @property {string?} stopping
 */
/** @typedef {{text: string, id: string?, author: string?, time: string?, about: string[]}} Decision */
/** @typedef {{id: string, status: string, headline: string, closed: object?}} Assumption */
/**
 * @typedef {object} ReportData
 * @property {string} name
 * @property {string} now
 * @property {string?} objective
 * @property {Outline?} outline
 * @property {boolean} has_store
 * @property {Task[]} tasks
 * @property {Record<string, State>} states
 * @property {Record<string, string>} details
 * @property {Standup} standup
 * @property {Queued[]} queue
 * @property {Record<string, SentBack>} sent_back
 * @property {Attempt[]} attempts
 * @property {number} attempts_left_out
 * @property {Answer[]} answers
 * @property {Decision[]} decisions
 * @property {string[]} open_questions
 * @property {{branch_name: string, branch_only_decisions: string[]}[]} divergence
 * @property {{branch: string?, head_short: string?}?} git
 * @property {string[]} unread_plans
 * @property {string[]} warnings
 * @property {Run?} run
 * @property {{assumptions: Assumption[], series: Record<string, number>[]}?} burndown
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {ReportData} */
const data = JSON.parse(byId("data").textContent ?? "");

const trunk = data.standup.trunk ?? "the trunk";

/** @type {Outline} */
const outline = data.outline ?? {
  projection_id: "",
  entities: [],
  records: [],
  edges: [],
  bundles: [],
  buildable: [],
  findings: [],
  waits: [],
  spreads: [],
};
