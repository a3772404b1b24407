// The design journey's assumptions, and how their counts have moved.

const REVISIONS_SHOWN = 6;
const ASSUMPTION_LOOKS = new Map([
  ["open_high_risk", "alarm"],
  ["open_low_risk", "waiting"],
  ["testing", "active"],
  ["falsified", "ready"],
  ["resolved", "finished"],
]);

function burndownPanel() {
  if (data.burndown === null || data.burndown.assumptions.length === 0) return null;
  const segments = (/** @type {Record<string, number>} */ tally) =>
    Array.from(ASSUMPTION_LOOKS, ([status, look]) => ({ look, label: inWords(status), count: tally[status] }));
  const total = (/** @type {Record<string, number>} */ tally) =>
    segments(tally).reduce((sum, { count }) => sum + count, 0);
  const series = data.burndown.series.filter(total).slice(-REVISIONS_SHOWN);
  const most = Math.max(...series.map(total));
  const revisions = series.map((tally) =>
    html("div", "revision", html("span", "quiet", `Revision ${tally.revision}`), bar(segments(tally), most, true)),
  );
  const assumptionRow = (/** @type {Assumption} */ { id, status, headline, closed }) => {
    const look = ASSUMPTION_LOOKS.get(status.toLowerCase()) ?? "aside";
    const badges = html("span", "badges", closed ? badge("aside", "superseded") : badge(look, inWords(status)));
    return html("div", "row", html("span", "title", headline), badges, facts(id));
  };
  const latest = data.burndown.series.at(-1);
  return panel(
    "burndown",
    "Assumption burn-down",
    ...revisions,
    latest && legend(segments(latest)),
    group("Assumptions", data.burndown.assumptions, assumptionRow),
  );
}
