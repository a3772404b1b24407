// Which items the search and the filters leave, and the list of them.

/** `task://beads` as `beads`, and `component://` as `component`. @param {string} ledger */
function ledgerName(ledger) {
  return withoutScheme(ledger) || ledger.replace("://", "");
}

/** @typedef {[value: string, text: string]} FilterOption */

/** Each value once, in order. @param {string[]} values @param {(value: string) => string} name @returns {FilterOption[]} */
function optionsOf(values, name) {
  return [...new Set(values)].sort(collator.compare).map((value) => [value, name(value)]);
}

const labelOptions = optionsOf(
  entities.flatMap((entity) => entity.labels.map((label) => label.toLowerCase())),
  String,
);
const ledgerOptions = optionsOf(
  items.map(({ ledger }) => ledger),
  ledgerName,
);

/** Whether an item passes the filters other than its status. @returns {(item: Item) => boolean} */
function chosenScope() {
  const parent = itemsByUri.get(chosen.parent);
  const beneath = new Set(parent ? allPartsOf(parent) : []);
  const isLabel = (/** @type {string} */ label) => label.toLowerCase() === chosen.label.toLowerCase();
  return (item) =>
    (!chosen.parent || beneath.has(item)) &&
    (!chosen.label || (item.entity?.labels.some(isLabel) ?? false)) &&
    (!chosen.ledger || item.ledger === chosen.ledger);
}

/** Unless the reader says otherwise, a search looks at everything, and a list at what is left to do if anything is. */
function chosenStatus() {
  return chosen.status || (!chosen.q.trim() && items.filter(chosenScope()).some(isUnfinished) ? "unfinished" : "any");
}

/** What the list shows, under its headings, and how many matches the filters leave out. */
function chosenGroups() {
  const [status, isInScope] = [chosenStatus(), chosenScope()];
  const passes = (/** @type {Item} */ item) =>
    isInScope(item) && (status === "any" || (status === "unfinished" ? isUnfinished(item) : item.state === status));
  /** @type {[heading: string, found: Item[]][]} */
  const all = chosen.q.trim() ? searchEverything(chosen.q) : [["Items", [...itemsByState.values()].flat()]];
  const groups = all.map(([heading, found]) => ({ heading, found: found.filter(passes) }));
  return { groups, leftOut: all.flatMap(([, found]) => found.filter((item) => !passes(item))).length };
}

function chosenItems() {
  return chosenGroups().groups.flatMap(({ found }) => found);
}

/** @param {string} name @param {string} label @param {(value: string) => void} take */
function filterField(name, label, take) {
  const select = document.createElement("select");
  select.name = name;
  select.addEventListener("change", () => take(select.value));
  return html("label", "quiet", label, select);
}

/** @param {string} name */
function selectCalled(name) {
  return /** @type {HTMLSelectElement} */ (byId("filters").querySelector(`[name=${name}]`));
}

function addFilters() {
  byId("filters").append(
    filterField("status", "Status", (status) => choose({ status })),
    filterField("parent", "Parent", (parent) => choose({ parent })),
    filterField("phase", "Phase or part", (phase) => choose({ parent: phase || selectCalled("parent").value })),
    filterField("label", "Label", (label) => choose({ label })),
    filterField("ledger", "Plan", (ledger) => choose({ ledger })),
  );
}

/** A filter that could leave nothing out is not offered. @param {string} name @param {FilterOption[]} options @param {string} value */
function fillFilter(name, options, value) {
  const select = selectCalled(name);
  /** @type {FilterOption[]} */
  const all = [[name === "status" ? "any" : "", "any"], ...options];
  // A link may name what is gone.
  if (all.every(([known]) => known !== value)) all.push([value, value]);
  select.replaceChildren(...all.map(([known, text]) => new Option(text, known)));
  select.value = value;
  select.closest("label")?.toggleAttribute("hidden", all.length === 1);
}

/** @param {Item} item */
function hasParts({ at }) {
  return partsOf[at]?.length > 0;
}

/** @param {Item} item @param {number} depth @returns {FilterOption} */
function parentOption(item, depth) {
  const id = depth === 0 && idOf(item) ? ` (${item.id})` : "";
  return [
    item.uri,
    `${"\u2003".repeat(Math.max(0, depth - 1))}${item.title}${id}${isUnfinished(item) ? "" : " · finished"}`,
  ];
}

/** The groups in a feature, each followed by its own. @param {Item} feature */
function phaseOptions(feature) {
  const [options, seen] = [/** @type {FilterOption[]} */ ([]), new Set([feature])];
  /** @type {[Item, number][]} */
  const pending = [[feature, 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [item, depth] = next;
    if (depth > 0) options.push(parentOption(item, Math.min(depth, 6)));
    const groups = itemsAt(partsOf[item.at]).filter((part) => hasParts(part) && !seen.has(part) && seen.add(part));
    for (const part of groups.sort(byName).reverse()) pending.push([part, depth + 1]);
  }
  return options;
}

const featureOptions = items
  .filter((item) => isFeature(item) && hasParts(item))
  .sort((a, b) => Number(isUnfinished(b)) - Number(isUnfinished(a)) || byName(a, b))
  .map((item) => parentOption(item, 0));

function showFilters() {
  const parent = itemsByUri.get(chosen.parent);
  const feature = parent && lineOf(parent).find(isFeature);
  /** @type {FilterOption[]} */
  const statuses = [...itemsByState.keys()].map((state) => [state, STATES[state][0]]);
  fillFilter("status", [["unfinished", "unfinished"], ...statuses], chosenStatus());
  fillFilter("parent", featureOptions, feature?.uri ?? chosen.parent);
  fillFilter("phase", feature ? phaseOptions(feature) : [], feature && feature !== parent ? chosen.parent : "");
  fillFilter("label", labelOptions, chosen.label.toLowerCase());
  fillFilter("ledger", ledgerOptions.length > 1 ? ledgerOptions : [], chosen.ledger);
}

/** That a link names an item which the page does not have, and what that has become if a claim tells. @param {string} name */
function goneNotice(name) {
  const successor = data.attempts.find(({ claimed_as, task }) => claimed_as === name && task)?.task;
  const fate = successor
    ? [" It is now ", mention(successor), "."]
    : [" It may have been removed, renamed or renumbered."];
  return html("p", "notice", html("code", "", name), " is not in the plan.", ...fate);
}

/** What the reader should know of the filters: that one names nothing, that all under them is finished, or that they hide matches. @param {number} shown @param {number} leftOut */
function filterNotice(shown, leftOut) {
  const notice = (/** @type {Child[]} */ ...words) => html("p", "notice", ...words);
  const offer = (/** @type {string} */ label, /** @type {Partial<Choices>} */ changes) =>
    button("link", () => choose(changes), label);
  const isOffered = (/** @type {FilterOption[]} */ options, /** @type {string} */ value) =>
    !value || options.some(([it]) => it === value);
  if (chosen.parent && !itemsByUri.has(chosen.parent)) return goneNotice(chosen.parent);
  if (!isOffered(labelOptions, chosen.label.toLowerCase())) return notice(`No task has the label “${chosen.label}”.`);
  if (!isOffered(ledgerOptions, chosen.ledger)) return notice(`There is no plan “${ledgerName(chosen.ledger)}” here.`);
  if (chosen.q.trim()) {
    const count = `${leftOut.toLocaleString("en")}${shown > 0 ? " more" : ""} ${leftOut === 1 ? "match is" : "matches are"}`;
    if (leftOut > 0) return notice(`${count} outside these filters. `, offer("Search everything", NO_FILTERS));
    return shown === 0 && notice("Nothing matches.");
  }
  const inScope = items.filter(chosenScope());
  const where = itemsByUri.get(chosen.parent)?.title;
  const showAll =
    shown === 0 && inScope.length > 0 && offer(`Show all ${inScope.length.toLocaleString("en")}`, { status: "any" });
  if (inScope.some(({ isTask }) => isTask) && !inScope.some(isUnfinished)) {
    return notice(`All the work ${where ? `in “${where}”` : "here"} is finished. `, showAll);
  }
  if (shown > 0) return null;
  return showAll ? notice("Nothing here has that status. ", showAll) : notice("Nothing passes these filters.");
}

function showList() {
  const [{ groups, leftOut }, parent] = [chosenGroups(), itemsByUri.get(chosen.parent)];
  const isFiltered = Object.keys(NO_FILTERS).some((key) => chosen[/** @type {keyof Choices} */ (key)]);
  const card = html(
    "section",
    "panel",
    isFiltered && button("link clear", () => choose(NO_FILTERS), "Clear the filters"),
    parent &&
      html("div", "parent", html("h2", "", mention(parent.uri)), ...progressSummary(countsOf(allPartsOf(parent)))),
    filterNotice(groups.flatMap(({ found }) => found).length, leftOut),
    ...groups.map(({ heading, found }) => group(heading, found, row, { first: 50 })),
  );
  byId("list").replaceChildren(card);
}
