// The stand-up in one column, and the plan in the other.

/** The findings of one severity, with those on one subject together. @param {boolean} isBlocking */
function findingsBySubject(isBlocking) {
  const findings = outline.findings.filter(({ severity }) => (severity === "blocking") === isBlocking);
  return Map.groupBy(findings, ({ subject }) => subject);
}

/** @param {[subject: string, findings: Finding[]]} group */
function findingsRow([subject, findings]) {
  const item = itemsByUri.get(subject);
  const findingRow = (/** @type {Finding} */ { message, place }) =>
    html("p", "said", message, facts(place.line === null ? place.path : `${place.path}:${place.line}`));
  return html("div", "", item && titledRow(item), list(findings, findingRow, 2));
}

function problemsPanel() {
  const [blocking, warnings] = [findingsBySubject(true), findingsBySubject(false)];
  const isStuck = (/** @type {Item | undefined} */ item) => item && isUnfinished(item) && stuckBecause(item);
  const isShown = (/** @type {string} */ uri) => blocking.has(uri) || needs.some(({ task }) => task === uri);
  // Left out: capabilities that are only stuck with their component.
  const stuck = items.filter((it) => isStuck(it) && !isShown(it.uri) && !isStuck(items[it.entity?.component ?? -1]));
  const questions = data.open_questions.filter((question) => !needs.some(({ text }) => text.endsWith(question)));
  return panel(
    "problems",
    "Worth a look",
    group("Plans that are not read", data.unread_plans, plainRow),
    group("Problems that close the gate", [...blocking], findingsRow, { first: 3 }),
    group("Stuck", stuck, (item) => titledRow(item, stuckBecause(item)), { first: 3 }),
    group("Open questions", questions, plainRow, { first: 3 }),
    group("Lines of reasoning that decided differently", data.divergence, (it) =>
      plainRow(it.branch_name, ...it.branch_only_decisions),
    ),
    folded(group("Other problems in the plan", [...warnings], findingsRow)),
  );
}

function nextPanel() {
  const waiting = inState("waiting").filter(
    (item) => attemptsByTask.has(item.uri) && !needs.some(({ task }) => task === item.uri),
  );
  const blocked = inState("blocked").filter(({ task }) => task);
  const labels = (/** @type {Item} */ { task }) => task?.blocked_by.map((it) => itemsByUri.get(it)?.title ?? it) ?? [];
  return panel(
    "next",
    "What is next",
    group("Free to claim", inState("open"), row),
    group("Free for their assignees", inState("assigned"), row),
    group("Waiting", waiting, row),
    group("Added tasks that are blocked", blocked, (item) => titledRow(item, `needs ${labels(item).join(", ")}`)),
  );
}

/** What is being worked on comes first, and what its tracker holds back last. @param {{counts: Counts}} a @param {{counts: Counts}} b */
function byActivity(a, b) {
  /** @type {State[]} */
  const order = ["claimed", "done", "open", "in_progress", "waiting", "blocked"];
  const rank = (/** @type {Counts} */ { byState }) => [...order.map((it) => byState.has(it)), true].indexOf(true);
  return rank(a.counts) - rank(b.counts);
}

/** Whether it is a feature, an epic or the like: it is in nothing, and is or will be made of tasks. @param {Item} item */
function isFeature({ at, entity, isTask }) {
  return (
    entity !== undefined &&
    parentsOf[at].length === 0 &&
    (partsOf[at].length > 0 || (entity.kind === "task" && !isTask))
  );
}

function progressPanel() {
  const features = items.filter(isFeature).map((item) => ({ item, counts: countsOf(allPartsOf(item)) }));
  const byPlan = Map.groupBy(
    items.filter(({ isTask }) => isTask),
    ({ ledger }) => ledger,
  );
  const plans = Array.from(byPlan, ([ledger, tasks]) => ({ ledger, counts: countsOf(tasks) }));
  const featureRow = (/** @type {typeof features[0]} */ { item, counts }) => {
    const numbers = html("span", "badges quiet", priorityBadge(item), finishedOf(counts));
    return selector(item, "row", html("span", "title", item.title), numbers, progressBar(counts), facts(idOf(item)));
  };
  const planRow = (/** @type {typeof plans[0]} */ { ledger, counts }) =>
    button(
      "row",
      () => choose({ ...NOTHING_NARROWED, view: "list", ledger }),
      html("span", "title", ledgerName(ledger)),
      html("span", "badges quiet", finishedOf(counts)),
      progressBar(counts),
    );
  const isOver = (/** @type {typeof features[0]} */ { item, counts: { byState, total } }) =>
    total > 0 ? total === (byState.get("finished") ?? 0) + (byState.get("set_aside") ?? 0) : !isUnfinished(item);
  const [open, over] = [features.filter((it) => !isOver(it)).sort(byActivity), features.filter(isOver)];
  const finished = group("Finished features and epics", over, featureRow, { first: 8 });
  return panel(
    "progress",
    "How far along",
    group("Features and epics", open, featureRow, { first: 6 }),
    open.length > 0 ? folded(finished) : finished,
    plans.length > 1 && group("Plans", plans.sort(byActivity), planRow),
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

/** They are in every view, since any of it may be wrong or missing. */
function showWarnings() {
  const outage =
    !data.has_store && "The database cannot be reached. A task that looks free here may be claimed or done.";
  const lines = present([
    outage && html("p", "", html("strong", "", outage)),
    group("Warnings", data.warnings, plainRow),
  ]);
  byId("warnings").append(...lines);
  byId("warnings").hidden = lines.length === 0;
}

function showOverview() {
  if (items.length === 0 && data.attempts.length === 0 && data.decisions.length === 0 && !data.burndown) {
    return byId("overview").append(
      html("p", "quiet", "There is no plan, task or claim yet."),
      ...present([problemsPanel()]),
    );
  }
  const columns = [
    [needsPanel(), idlePanel(), queuePanel(), sentBackPanel(), ...landedPanels(), problemsPanel()],
    [peoplePanel(), nextPanel(), progressPanel(), decisionsPanel(), burndownPanel()],
  ];
  const filled = columns.map(present).filter((panels) => panels.length > 0);
  byId("overview").append(...filled.map((panels) => html("div", "column", ...panels)));
}
