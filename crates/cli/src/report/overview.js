// A lead's five questions, each a panel.

const itemsByState = Map.groupBy(items.toSorted(byUrgency), ({ state }) => state);

/** @param {State} state */
function inState(state) {
  return itemsByState.get(state) ?? [];
}

/** The findings of one severity, with those on one subject together. @param {boolean} isBlocking */
function findingsBySubject(isBlocking) {
  const findings = outline.findings.filter(({ severity }) => (severity === "blocking") === isBlocking);
  return Map.groupBy(findings, ({ subject }) => subject);
}

/** @param {[subject: string, findings: Finding[]]} group */
function findingsRow([subject, findings]) {
  const item = itemsByUri.get(subject);
  const said = (/** @type {Finding} */ { message, place }) =>
    html("p", "said", message, facts(place.line === null ? place.path : `${place.path}:${place.line}`));
  return html("div", "", item && titledRow(item), list(findings, said, 2));
}

/** A claim's item, or else its own words. @param {Claim} claim @param {...Child} notes */
function claimedRow(claim, ...notes) {
  const item = itemsByUri.get(subjectOf(claim));
  return item ? titledRow(item, ...notes) : plainRow(claim.title ?? claim.scope, ...notes);
}

/** The last note and summary under a claim. @param {Claim} claim */
function noteAndSummary({ last_note, last_summary }) {
  const said = (/** @type {string} */ label, /** @type {string?=} */ text) =>
    text && html("p", "said", html("span", "quiet", `${label} `), text);
  return [said("Note", last_note), said("Summary", last_summary)];
}

const worktrees = new Map([...data.standup.active, ...data.standup.expired].map((work) => [work.id, work]));

/** Who holds a claim and since when, and what git says of their worktree. @param {Claim} claim */
function claimFacts(claim) {
  const work = worktrees.get(claim.id);
  const [since, active] = [claim.claimed_at, claim.last_activity_at ?? claim.claimed_at].map(moment);
  const branch = (work ?? claim).git_branch;
  return facts(
    html("strong", "", claim.agent),
    `since ${since}`,
    active !== since && `last active ${active}`,
    branch && `branch ${branch}`,
    work?.commits ? counted(work.commits, "commit") : null,
    work?.dirty && "uncommitted changes",
    work?.worktree_state === "gone" && "its worktree is gone",
    work?.worktree_state === "other_machine" && "on another machine",
  );
}

/** @param {Claim} claim */
function claimRow(claim) {
  return html("div", "", claimedRow(claim), claimFacts(claim), ...noteAndSummary(claim));
}

/** Why an entity is stuck, if it is. @param {Entity} entity */
function stuckBecause({ cause, unresolved }) {
  const reason = STUCK.get(cause ?? "");
  return cause === "unresolved_need" ? `${reason}: ${unresolved.join(", ")}` : reason;
}

function attentionPanel() {
  const { expired, expired_total, overlaps, overlaps_total, package_overlaps, package_overlaps_total, finished } =
    data.standup;
  const [blocking, warnings] = [findingsBySubject(true), findingsBySubject(false)];
  const overlapRow = (/** @type {Overlap} */ { agents, files, files_total }) =>
    plainRow(`${agents.join(" and ")} have both changed ${counted(files_total, "file")}`, ...files);
  const packagesRow = (/** @type {PackageOverlap} */ { agents, packages, packages_total }) =>
    plainRow(`${agents.join(" and ")} both work in ${counted(packages_total, "package")}`, ...packages.map(mention));
  const stillOpenRow = (/** @type {ReportData["done_but_open"][0]} */ { uri, agent, git_branch, closed_there }) => {
    const [item, step] = [itemsByUri.get(uri), closed_there ? `merge ${git_branch ?? "its branch"}` : "close it"];
    return item && titledRow(item, `done by ${agent}`, step);
  };
  const abandonedRow = (/** @type {Standup["abandoned"][0]} */ work) =>
    html("div", "", claimedRow(work, work.agent, moment(work.ended_at)), ...noteAndSummary(work));
  const unmerged = finished.filter((work) => work.merged === false && !doneButOpen.has(subjectOf(work)));
  // Done work has its own groups below.
  const needs = data.standup.needs_you.filter(({ kind }) => !["land", "close", "open_question"].includes(kind));
  // Left out: what a finding names already, and capabilities that are only stuck with their component.
  const stuck = inState("blocked").filter(
    ({ uri, entity }) => entity && !blocking.has(uri) && items[entity.component ?? -1]?.state !== "blocked",
  );
  return panel(
    "attention",
    "Needs attention",
    group("Warnings", data.warnings, plainRow),
    group("Needs you", needs, (it) => plainRow(`${it.title ?? it.task}: ${it.text}`, it.command), { first: 5 }),
    group("Problems that close the gate", [...blocking], findingsRow, { first: 3 }),
    group("Expired claims", expired, claimRow, { first: 3, total: expired_total }),
    group("Abandoned, and not taken since", data.standup.abandoned, abandonedRow, { first: 3 }),
    group("Agents on the same files", overlaps, overlapRow, { first: 3, total: overlaps_total }),
    group("Agents in the same packages", package_overlaps, packagesRow, { first: 3, total: package_overlaps_total }),
    group("Done, but still open", data.done_but_open, stillOpenRow, { first: 3 }),
    group("Done, but not merged", unmerged, (work) => claimedRow(work, work.agent, work.git_branch), { first: 3 }),
    group("Waiting for review", inState("in_review"), row, { first: 3 }),
    group("Stuck", stuck, (item) => titledRow(item, item.entity && stuckBecause(item.entity)), { first: 3 }),
    group("Open questions", data.open_questions, plainRow, { first: 3 }),
    group("Branches that decided differently", data.divergence, (it) =>
      plainRow(it.branch_name, ...it.branch_only_decisions),
    ),
    group("Other problems in the ledgers", [...warnings], findingsRow, { first: 2 }),
  );
}

function peoplePanel() {
  const { finished, finished_total } = data.standup;
  const finishedRow = (/** @type {FinishedWork} */ work) => {
    const checked = work.checked ? `checked with ${work.checked}` : "not checked";
    const how = facts(html("strong", "", work.agent), moment(work.ended_at), checked, work.merged && "merged");
    return html("div", "", claimedRow(work), how, ...noteAndSummary(work));
  };
  return panel(
    "people",
    "Who is on what",
    group("Claimed", data.claims, claimRow, { first: 10 }),
    group("In progress, without a claim", inState("in_progress"), row),
    group("Finished in the last 24 hours", finished, finishedRow, { first: 3, total: finished_total }),
  );
}

function nextPanel() {
  const blocked = inState("blocked").filter(({ task }) => task);
  const labels = (/** @type {Item} */ { task }) => task?.blocked_by.map((it) => itemsByUri.get(it)?.title ?? it) ?? [];
  return panel(
    "next",
    "What is next",
    group("Ready to start", inState("ready"), row, { first: 8 }),
    group("Begun, and free to claim", inState("begun"), row),
    group("Ready for their assignees", inState("assigned"), row),
    group("Our own tasks that are blocked", blocked, (item) => titledRow(item, `needs ${labels(item).join(", ")}`)),
  );
}

/** What has work to hand out comes first, and what its tracker holds back last. @param {Counts} a @param {Counts} b */
function byActivity(a, b) {
  const rank = (/** @type {Counts} */ { ready, in_progress, blocked }) =>
    [ready, in_progress, blocked, 1].findIndex((count) => count > 0);
  return rank(a) - rank(b);
}

function progressPanel() {
  if (outline.progress === null) return null;
  const { ledgers, groups } = outline.progress;
  const featureRow = (/** @type {ProgressRow} */ counts) => {
    const item = itemsByUri.get(counts.uri);
    if (!item) return null;
    const numbers = html("span", "badges quiet", priorityBadge(item), finishedOf(counts));
    const progress = progressBar(counts, claimedBeneath(item.at));
    return selector(item, "row", html("span", "title", item.title), numbers, progress, facts(idOf(item)));
  };
  const ledgerRow = (/** @type {ProgressRow} */ counts) =>
    button(
      "row",
      () => choose({ ...NO_FILTERS, view: "list", ledger: counts.uri }),
      html("span", "title", ledgerName(counts.uri)),
      html("span", "badges quiet", finishedOf(counts)),
      progressBar(counts, claimedWhileReady.filter(({ ledger }) => ledger === counts.uri).length),
    );
  const isDone = (/** @type {Counts} */ { finished, total }) => total > 0 && finished === total;
  const open = groups.filter((counts) => !isDone(counts)).sort(byActivity);
  return panel(
    "progress",
    "How far along",
    group("Features and epics", open, featureRow, { first: 8 }),
    folded(group("Finished features and epics", groups.filter(isDone), featureRow, { first: 20 })),
    ledgers.length > 1 && group("Ledgers", [...ledgers].sort(byActivity), ledgerRow),
  );
}

/** @param {Decision} decision */
function decisionRow({ text, id, author, time, about }) {
  return plainRow(text, id, author, time && moment(time), ...about.map(mention));
}

/** @param {Item} item */
function recordRow(item) {
  return titledRow(item, item.record?.date?.slice(0, 10));
}

function decisionsPanel() {
  const standing = new Set(data.decisions.map(({ text }) => text));
  const dropped = data.standup.decisions.filter(({ change, text }) => change === "dropped" && !standing.has(text));
  const records = items.filter(({ record }) => record && record.standing !== "ended");
  records.sort((a, b) => (b.record?.date ?? "").localeCompare(a.record?.date ?? "") || byName(b, a));
  return panel(
    "decisions",
    "What was decided",
    group("Decisions that stand", data.decisions, decisionRow),
    group("Dropped in the last 24 hours", dropped, (it) => plainRow(it.text, it.author, moment(it.at)), { first: 3 }),
    group("Decision records", records, recordRow),
  );
}

function showOverview() {
  const columns = [
    [attentionPanel(), peoplePanel(), nextPanel()],
    [progressPanel(), decisionsPanel(), burndownPanel()],
  ];
  const filled = columns.map(present).filter((panels) => panels.length > 0);
  const nothing =
    items.length > 0 ? "No work is open. The list has every item." : "There is no plan, task or claim yet.";
  byId("overview").append(...filled.map((panels) => html("div", "column", ...panels)));
  if (filled.length === 0) byId("overview").append(html("p", "quiet", nothing));
}
