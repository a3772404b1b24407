// One attempt at a task: who made it, what came of it, and what it took.

const worktrees = new Map([...data.standup.active, ...data.standup.expired].map((work) => [work.id, work]));
const finishedById = new Map(data.standup.finished.map((work) => [work.id, work]));

/** Its label, and the class that colours it. @param {Attempt} attempt @returns {[string, string]} */
function outcomeOf({ id, status, landing, run, question, awaited, note }) {
  if (status === "active") return ["at work", "active"];
  if (finishedById.get(id)?.reverted) return ["reverted", "alarm"];
  if (landing?.outcome === "landed") return ["landed", "finished"];
  if (landing?.outcome === "sent_back") return ["sent back", "alarm"];
  if (landing?.outcome === "held") return ["held", "alarm"];
  if (status === "done") return finishedById.get(id)?.merged ? ["landed", "finished"] : ["done", "done"];
  if (question) return ["asked", "ready"];
  if (awaited) return ["blocked", "waiting"];
  if (run?.outcome === "failed") return ["failed", "alarm"];
  if (status === "abandoned" && note) return ["handed over", "waiting"];
  return [inWords(status), status === "expired" ? "alarm" : "waiting"];
}

/** In milliseconds. Nobody knows when the work under a claim that lapsed came to an end. @param {Attempt} attempt */
function timeOf({ run, status, claimed_at, ended_at }) {
  if (run) return run.milliseconds;
  return ["expired", "taken_over"].includes(status) ? null : Date.parse(ended_at ?? data.now) - Date.parse(claimed_at);
}

/** The time and the cost of some attempts together, as far as each is known. @param {Attempt[]} attempts */
function effortOf(attempts) {
  const sum = (/** @type {number[]} */ some) => some.reduce((a, b) => a + b, 0);
  const times = attempts.flatMap((attempt) => timeOf(attempt) ?? []);
  const costs = attempts.flatMap(({ run }) => run?.cost_usd ?? []);
  const atLeast = (/** @type {number[]} */ known) => (known.length < attempts.length ? "at least " : "");
  return [
    times.length > 0 && atLeast(times) + duration(sum(times)),
    costs.length > 0 && atLeast(costs) + dollars(sum(costs)),
  ];
}

/** The command of a test that failed, and the end of its output. @param {FailedCheck?} check */
function failedTest(check) {
  if (!check) return null;
  const lines = check.output.trimEnd().split("\n");
  const [earlier, last] = [lines.slice(0, -10), lines.slice(-10)].map((some) => some.join("\n"));
  return html(
    "div",
    "output",
    html("p", "quiet", html("code", "", check.command), ` ${check.cause}`),
    earlier && html("details", "", html("summary", "quiet", "Earlier output"), html("pre", "", earlier)),
    last && html("pre", "", last),
  );
}

/** @param {SentBack} why */
function whySentBack({ cause, files, failed_check }) {
  const named = files.length > 0 ? `: ${files.join(", ")}` : "";
  return [html("p", "cause", sentence(cause) + named), failedTest(failed_check)];
}

/** Which test the work has passed. @param {Attempt} attempt */
function proofOf({ landing, checked }) {
  const onTrunk = landing?.outcome === "landed" && landing.tested_with;
  const test = onTrunk || checked;
  if (!test) return html("span", "untested", "not tested");
  return html("span", "tested", "passed ", html("code", "", test), !onTrunk && " in its worktree");
}

/** What `land` has said of work that it has not landed or sent back. @param {Landing?} landing @returns {Child} */
function holdUp(landing) {
  if (landing?.outcome === "held") return `held for approval: ${landing.cause}`;
  if (landing?.outcome === "stalled") return `stalled: ${landing.cause}`;
  if (landing?.outcome === "built_on") return html("span", "", "lands after ", mention(landing.other));
  return landing?.outcome === "approved" && "approved";
}

/** All that was said under a claim, each thing once. @param {Attempt} attempt */
function wordsUnder({ question, awaited, note, other_notes, summary, run }) {
  const detail = !question && !awaited && !(note && run?.detail?.includes(note)) && run?.detail;
  return [
    said("Asked", question),
    awaited && html("p", "said", html("span", "quiet", "Waits for "), mention(awaited)),
    said("Outcome", detail || null),
    said("Note", note === question ? null : note),
    ...other_notes.map(([by, text]) => said(by ? `Note by ${by}` : "Note", text)),
    said("Last checkpoint", summary),
  ];
}

/** What git says of the worktree of a claim that has not ended. @param {Attempt} attempt */
function worktreeFacts({ id, claimed_at, git_branch }) {
  const work = worktrees.get(id);
  const [branch, active] = [work?.git_branch ?? git_branch, moment(work?.last_activity ?? claimed_at)];
  return [
    active !== moment(claimed_at) && `last active ${active}`,
    // A run names each branch after its claim, which tells a reader nothing.
    branch && !branch.startsWith("project-state/") && `branch ${branch}`,
    work?.commits ? counted(work.commits, "commit") : null,
    work?.dirty && "uncommitted changes",
    work?.worktree_state === "gone" && "its worktree is gone",
    work?.worktree_state === "other_machine" && "on another machine",
  ];
}

/** A claim under its task's title. @param {Attempt} attempt */
function claimRow(attempt) {
  const { task, title, agent, claimed_at, ended_at } = attempt;
  const when = ended_at ? moment(ended_at) : `since ${moment(claimed_at)}`;
  const who = facts(html("strong", "", agent), when, ...effortOf([attempt]), ...worktreeFacts(attempt));
  return html("div", "", namedRow(task, title), who, ...wordsUnder(attempt), failedTest(attempt.failed_check));
}

/** An attempt in the story of `item`, which may be a part of what it was at. @param {Attempt} attempt @param {Item} item */
function attemptEntry(attempt, item) {
  const { task, agent, status, claimed_at, landing, run, kept_as } = attempt;
  const [outcome, look] = outcomeOf(attempt);
  const effort = html("span", "quiet effort", present(effortOf([attempt])).join(" · "));
  const isSentBack = landing?.outcome === "sent_back";
  const hasLog = run && ["failed", "interrupted"].includes(run.outcome);
  return html(
    "div",
    "attempt",
    html("p", "headline", html("strong", "", agent), badge(look, outcome), effort),
    facts(
      moment(claimed_at),
      task !== item.uri && task && html("span", "", "on ", mention(task)),
      ...worktreeFacts(attempt),
      status === "done" && !isSentBack && proofOf(attempt),
      landing?.outcome === "landed" && `commit ${landing.commit.slice(0, 7)}`,
      holdUp(landing),
    ),
    ...wordsUnder(attempt),
    ...(isSentBack ? whySentBack(landing) : [status !== "done" && failedTest(attempt.failed_check)]),
    hasLog && html("p", "quiet", "Log: ", html("code", "", run.log)),
    kept_as &&
      (isSentBack || status !== "done") &&
      html("p", "quiet", "Its work is kept as ", html("code", "", kept_as)),
  );
}

/** @param {Answer} answer */
function answerEntry({ by, at, questions, text }) {
  const verb = questions.length > 0 ? "answered" : "reopened";
  const headline = html("p", "headline", html("strong", "", by ?? "A person"), badge("aside", verb));
  return html("div", "attempt", headline, facts(moment(at)), text && html("p", "said", text));
}

/** The attempts at an item or at a group that it is in, and what people said between them; newest first. @param {Item} item */
function attemptsGroup(item) {
  const line = lineOf(item);
  const attempts = attemptsAt(line);
  const answers = data.answers.filter(({ task }) => line.some(({ uri }) => uri === task));
  const timeIn = (/** @type {Attempt | Answer} */ it) => Date.parse("at" in it ? it.at : it.claimed_at);
  const story = [...attempts, ...answers].sort((a, b) => timeIn(b) - timeIn(a));
  const section = group("Attempts", story, (it) => ("at" in it ? answerEntry(it) : attemptEntry(it, item)), {
    first: 6,
  });
  const totals = attempts.length > 1 ? present(effortOf(attempts)) : [];
  section?.querySelector(".count")?.replaceChildren([attempts.length, ...totals].join(" · "));
  return section;
}
