// The stand-up, a panel for each of its questions.

/** A run lands done work itself. */
const needs = data.standup.needs_you.filter(({ command }) => !liveRun || command !== "project-state land");
const needsTotal = data.standup.needs_you_total - (data.standup.needs_you.length - needs.length);

/** The attempts that the stand-up lists, as far as the page has them. @param {{id: string}[]} listed */
function attemptsListed(listed) {
  return listed.flatMap(({ id }) => attemptsById.get(id) ?? []);
}

/** What is the matter, and the command that settles it. @param {Need} need */
function needWords({ kind, text, command }) {
  // A question starts with its author's name.
  const isQuestion = kind.endsWith("question");
  return [html("p", isQuestion ? "need question" : "need", isQuestion ? text : sentence(text)), commandLine(command)];
}

function needsPanel() {
  if (!data.has_store && needs.length === 0) return null;
  const alike = [...Map.groupBy(needs, ({ text, command }) => `${command}\n${text}`).values()];
  const entry = (/** @type {Need[]} */ some) =>
    html(
      "div",
      "",
      list(some, ({ task, title }) => namedRow(task, title), 3),
      ...needWords(some[0]),
    );
  const more = needsTotal - needs.length;
  const after = more > 0 && html("p", "quiet", `${more} more will show once these are settled.`);
  const card = listPanel("needs", "Needs you", alike, entry, { count: needsTotal, after });
  return (
    card ?? panel("no-needs", "Needs you", html("p", "quiet", more > 0 ? "See the stand-up." : "Nothing right now."))
  );
}

const WHY_IDLE = new Map([
  ["wait", "No task is free until other work is finished or has landed."],
  ["person", "No task is free until a person acts."],
  ["finished", data.unread_plans.length > 0 ? "The plans that are read are finished." : "All work is finished."],
  ["no_plan", "There is no plan with work in it."],
]);

function idlePanel() {
  const { idle } = data.standup;
  const isAllBusy = liveRun?.agents.every((name) => liveClaims.some(({ agent }) => agent === name));
  const reasons = present([
    liveRun?.stopping && `The run starts nothing new: ${liveRun.stopping}.`,
    liveRun?.paused_until && `A rate limit keeps agents from starting until ${moment(liveRun.paused_until)}.`,
    liveRun?.waiting && `The run waits: ${liveRun.waiting}.`,
    idle?.behind ? `This checkout is behind ${trunk}, which has work to take.` : idle && WHY_IDLE.get(idle.reason),
  ]);
  if (reasons.length === 0 || !data.has_store || (isAllBusy && !liveRun?.stopping)) return null;
  const obstacleRow = (/** @type {Obstacle} */ { task, title, detail }) => namedRow(task, title, detail);
  const inTheWay = group("In the way", idle?.in_the_way ?? [], obstacleRow, {
    first: 3,
    total: idle?.in_the_way_total,
  });
  // These have panels of their own.
  const isShown = (/** @type {Obstacle} */ { task, state }) =>
    ["claimed", "done"].includes(state) || needs.some((need) => need.task === task);
  const rows = idle?.in_the_way.every(isShown) ? folded(inTheWay) : inTheWay;
  return panel("idle", "Why agents are idle", ...reasons.map((reason) => html("p", "", reason)), rows);
}

function queuePanel() {
  const queuedRow = (/** @type {Queued} */ { task, agent, ended_at, git_branch, landing }) => {
    const branch = git_branch && !git_branch.startsWith("project-state/") && `branch ${git_branch}`;
    const who = facts(html("strong", "", agent), ended_at && `done ${moment(ended_at)}`, branch, holdUp(landing));
    return html("div", "", namedRow(task, null), who);
  };
  const testing = liveRun?.testing ?? null;
  const subject = testing ? counted(testing, "task") : `${trunk} by itself`;
  const before = testing !== null && html("p", "quiet", `The test is running on ${subject}.`);
  return listPanel("queue", "Waiting to land", data.queue, queuedRow, { before });
}

function sentBackPanel() {
  const entry = (/** @type {Obstacle} */ { task, title }) => {
    const item = itemsByUri.get(task);
    const holder = item && claimsOn(item)[0]?.agent;
    const heading = namedRow(task, title, holder && `${holder} is on it again`, details.get(task));
    return html("div", "", heading, ...whySentBack(data.sent_back[task]));
  };
  return listPanel("sent-back", "Sent back", data.standup.sent_back, entry, { first: 3 });
}

/** @param {Attempt} attempt */
function finishedRow(attempt) {
  const { id, task, title, agent, ended_at, landing } = attempt;
  const all = attemptsByTask.get(task ?? "") ?? [attempt];
  const how = facts(
    html("strong", "", agent),
    ended_at && moment(ended_at),
    all.length > 1 && counted(all.length, "attempt"),
    ...effortOf(all),
    finishedById.get(id)?.reverted && `reverted on ${trunk}`,
    proofOf(attempt),
    landing?.outcome === "landed" && landing.commit.slice(0, 7),
  );
  return html("div", "", namedRow(task, title), how, said("Note", attempt.note));
}

function landedPanels() {
  const { finished, finished_total } = data.standup;
  const queued = new Set(data.queue.map(({ task }) => task));
  const done = attemptsListed(finished).filter(({ landing }) => landing?.outcome !== "sent_back");
  const hasLanded = (/** @type {Attempt} */ attempt) => outcomeOf(attempt)[0] === "landed";
  const isRedone = (/** @type {Attempt} */ { task, claimed_at }) =>
    attemptsByTask.get(task ?? "")?.some((it) => Date.parse(it.claimed_at) > Date.parse(claimed_at));
  const rest = done.filter((it) => !hasLanded(it) && !queued.has(it.task ?? "") && !(it.landing && isRedone(it)));
  const cut =
    finished_total > finished.length && `, among the newest ${finished.length} of ${finished_total} done claims`;
  const before = () => html("p", "quiet", `In the last 24 hours${cut || ""}`);
  return [
    listPanel("landed", `Landed on ${trunk}`, done.filter(hasLanded), finishedRow, { first: 8, before: before() }),
    listPanel("ended", "Done without a landing", rest, finishedRow, { first: 3, before: before() }),
  ];
}

function peoplePanel() {
  const { expired, expired_total, abandoned, overlaps, overlaps_total } = data.standup;
  const { package_overlaps, package_overlaps_total } = data.standup;
  const overlapRow = (/** @type {Overlap} */ { agents, files, files_total }) =>
    plainRow(`${agents.join(" and ")} have both changed ${counted(files_total, "file")}`, ...files);
  const packagesRow = (/** @type {PackageOverlap} */ { agents, packages, packages_total }) =>
    plainRow(`${agents.join(" and ")} both work in ${counted(packages_total, "package")}`, ...packages.map(mention));
  const left = attemptsListed(abandoned).filter(({ task }) => !needs.some((need) => need.task === task));
  return panel(
    "people",
    "Who is on what",
    group("Claimed", liveClaims, claimRow, { first: 10 }),
    group("In progress, without a claim", inState("in_progress"), row),
    group("Expired claims", attemptsListed(expired), claimRow, { first: 3, total: expired_total }),
    group("Abandoned, and not taken since", left, claimRow, { first: 3 }),
    group("Agents on the same files", overlaps, overlapRow, { first: 3, total: overlaps_total }),
    group("Agents in the same packages", package_overlaps, packagesRow, { first: 3, total: package_overlaps_total }),
  );
}
