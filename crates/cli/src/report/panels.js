// Everything around the graph. Text only ever goes in as text nodes.

const LISTED = 12;

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * A list that shows its first few, and the rest on request.
 * @template T
 * @param {T[]} items @param {(item: T) => (Node | string)[]} row @param {string} ifEmpty
 */
function list(items, row, ifEmpty) {
  if (items.length === 0) return html("p", "quiet", ifEmpty);
  const rows = (/** @type {T[]} */ some) => some.map((item) => html("li", "", ...row(item)));
  const shown = html("ul", "", ...rows(items.slice(0, LISTED)));
  if (items.length > LISTED) {
    const more = html("button", "link", `Show all ${items.length}`);
    more.addEventListener("click", () => {
      const rest = rows(items.slice(LISTED));
      shown.lastChild?.remove();
      for (const item of rest) shown.append(item);
      rest[0].querySelector("button")?.focus();
    });
    shown.append(html("li", "", more));
  }
  return shown;
}

/** A figure's status, and its name as a way to it. @param {number} at */
function entry(at) {
  const link = html("button", "link", shortName(figures[at]));
  link.addEventListener("click", () => {
    graph.choose(at);
    graph.frame.focus();
  });
  return [html("span", `badge ${look(figures[at])}`, standing(figures[at])), link];
}

/** @param {[look: string, count: number][]} parts @param {number} total */
function bar(parts, total) {
  const segments = parts.map(([className, count]) => {
    const segment = html("span", className);
    segment.style.width = `${(100 * count) / Math.max(total, 1)}%`;
    return segment;
  });
  return html("div", "bar", ...segments);
}

/** @param {number?} at */
function showDetail(at) {
  if (at === null) {
    const hint =
      "Click an entity, search, or use the arrow keys in the graph. What must be retested if it changes is outlined in orange.";
    return byId("detail").replaceChildren(html("p", "quiet", hint));
  }
  const figure = figures[at];
  const [impact, holder] = [impactOf(at), data.brief.active_claims.find((claim) => claim.uri === figure.uri)];
  const stage = figure.stage !== figure.status && figure.stage;
  const facts = [stage, `level ${figure.level}`, figure.source_ledger, holder && `held by ${holder.agent}`];
  const edge = (/** @type {number} */ end, /** @type {string} */ kind) => [
    ...entry(end),
    html("span", "quiet", kind === "blocked_by" ? "" : ` ${kind.replaceAll("_", " ")}`),
  ];
  const retest = list(impact, entry, "Nothing.");
  retest.id = "impact";
  byId("detail").replaceChildren(
    html("h2", "", figure.uri),
    html("p", "quiet", html("span", `badge ${look(figure)}`, standing(figure)), facts.filter(Boolean).join(" · ")),
    html("p", "", figure.purpose ?? ""),
    ...figure.unresolved.map((name) => html("p", "", html("span", "badge blocked", "unresolved"), name)),
    html("h3", "", "Depends on"),
    list(edgesFrom(at), ([, kind, to]) => edge(to, kind), "Nothing."),
    html("h3", "", `Impact: ${impact.length} to retest`),
    retest,
    html("h3", "", "Tests"),
    list(figure.tests, (path) => [path], "None declared."),
  );
}

function enableSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  const texts = figures.map((figure) => `${figure.uri} ${figure.purpose ?? ""}`.toLowerCase());
  /** @type {number[]} */
  let found = [];
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const inName = (/** @type {number} */ at) =>
      Number(words.every((word) => figures[at].uri.toLowerCase().includes(word)));
    found = words.length === 0 ? [] : [...texts.keys()].filter((at) => words.every((word) => texts[at].includes(word)));
    found.sort((a, b) => inName(b) - inName(a) || figures[a].uri.length - figures[b].uri.length);
    graph.choose(null);
    byId("matches").textContent = words.length === 0 ? "" : `${found.length} found`;
    if (words.length === 0) return;
    graph.spotlight(new Set(found));
    byId("detail").replaceChildren(html("h2", "", "Matches"), list(found, entry, "Nothing matches."));
  });
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && found.length > 0)
      graph.choose(found[(found.indexOf(graph.chosen ?? -1) + 1) % found.length]);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.select();
  });
}

function showProgress() {
  const work = figures.filter((figure) => figure.is_work && figure.modifier !== "RETIRED");
  const names = {
    verified: "verified",
    review: "in review",
    wip: "in progress",
    blocked: "blocked",
    planned: "planned",
    aside: "skipped",
  };
  const counts = Object.entries(names).map(([className, name]) => {
    return { className, name, count: work.filter((figure) => look(figure) === className).length };
  });
  const present = counts.filter(({ count }) => count > 0);
  byId("progress").append(
    html("p", "", `${counts[0].count} of ${work.length} pieces of work are verified`),
    bar(
      present.map(({ className, count }) => [className, count]),
      work.length,
    ),
    html(
      "p",
      "",
      ...present.map(({ className, name, count }) => html("span", `badge ${className}`, `${count} ${name}`)),
    ),
  );
}

function showWork() {
  const { active_claims: claims, tasks, warnings } = data.brief;
  const held = new Map(claims.map((claim) => [claim.uri, claim.agent]));
  const holder = (/** @type {string?=} */ agent) => html("span", "quiet", agent ? ` held by ${agent}` : "");
  const openTasks = tasks.filter((task) => task.status === "open" && !task.blocked);
  byId("ready").append(
    list(buildable, (at) => [...entry(at), holder(held.get(figures[at].uri))], "No entity is buildable."),
  );
  if (openTasks.length > 0) {
    byId("ready").append(
      html("h3", "", "Tasks"),
      list(openTasks, (task) => [task.text, holder(task.claimed_by)], ""),
    );
  }
  const claimRow = (/** @type {Claim} */ claim) => [
    html("strong", "", claim.agent),
    ` ${claim.uri ?? claim.scope} `,
    html("span", "quiet", `until ${moment(claim.expires_at)}`),
  ];
  byId("claims").append(list(claims, claimRow, "Nobody holds anything."));
  const findingRow = (/** @type {Finding} */ { severity, message, place }) => [
    html("span", `badge ${severity === "blocking" ? "blocked" : "wip"}`, severity),
    message,
    html("p", "quiet", place.line === null ? place.path : `${place.path}:${place.line}`),
  ];
  const none = warnings.length > 0 ? "" : "No findings.";
  byId("findings").append(
    ...warnings.map((warning) => html("p", "", warning)),
    list(data.picture?.findings ?? [], findingRow, none),
  );
}

function showBurndown() {
  if (data.burndown === null) return byId("burndown").append(html("p", "quiet", "The project has no design journey."));
  /** @type {Record<string, string>} */
  const looks = {
    resolved: "verified",
    falsified: "review",
    testing: "wip",
    open_low_risk: "planned",
    open_high_risk: "blocked",
  };
  const total = (/** @type {Record<string, number>} */ tally) =>
    Object.keys(looks).reduce((sum, key) => sum + tally[key], 0);
  const series = data.burndown.series.filter(total).slice(-6);
  const step = (/** @type {Record<string, number>} */ tally) => {
    const counts = bar(
      Object.keys(looks).map((key) => [looks[key], tally[key]]),
      Math.max(...series.map(total)),
    );
    counts.role = "img";
    counts.ariaLabel = Object.keys(looks)
      .map((key) => `${tally[key]} ${key.replaceAll("_", " ")}`)
      .join(", ");
    return html("div", "revision", html("span", "quiet", `rev. ${tally.revision}`), counts);
  };
  const row = (/** @type {Assumption} */ { id, status, headline, closed }) => [
    html(
      "span",
      `badge ${closed ? "aside" : looks[status.toLowerCase()]}`,
      closed ? "superseded" : status.toLowerCase().replaceAll("_", " "),
    ),
    `${id} ${headline}`,
  ];
  byId("burndown").append(...series.map(step), list(data.burndown.assumptions, row, "No assumptions."));
}

/** @param {string} time */
function moment(time) {
  return `${time.slice(0, 16).replace("T", " ")} UTC`;
}

document.title = `${data.brief.space.name} · project state`;
byId("name").textContent = data.brief.space.name;
byId("origin").textContent = [moment(data.brief.now), data.picture?.projection_id.slice(0, 12)]
  .filter(Boolean)
  .join(" · ");
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
byId("explorer").hidden = byId("progress").hidden = figures.length === 0;
showProgress();
showWork();
showBurndown();
showDetail(null);
enableSearch();
const graph = new Graph(showDetail);
