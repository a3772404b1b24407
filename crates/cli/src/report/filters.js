// Which items the search and the filters leave, and the list of them.

/** `task://beads` as `beads`, and `component://` as `component`. @param {string} ledger */
function ledgerName(ledger) {
  return withoutScheme(ledger) || ledger.replace("://", "");
}

const ledgersWithWork = new Set(items.filter(isUnfinished).map(({ ledger }) => ledger));

/** Unless the reader says otherwise, a search looks at everything, and a list at what is left to do if anything is. */
function chosenStatus() {
  const hasWork = chosen.ledger ? ledgersWithWork.has(chosen.ledger) : ledgersWithWork.size > 0;
  return chosen.status || (hasWork && !chosen.q.trim() ? "unfinished" : "any");
}

/** @returns {(item: Item) => boolean} */
function chosenFilter() {
  const [status, parent] = [chosenStatus(), itemsByUri.get(chosen.parent)];
  const beneath = new Set(parent?.entity ? descendantsOf(parent.at) : []);
  const isLabel = (/** @type {string} */ label) => label.toLowerCase() === chosen.label.toLowerCase();
  return (item) =>
    (status === "any" || (status === "unfinished" ? isUnfinished(item) : item.state === status)) &&
    (!chosen.parent || beneath.has(item.at)) &&
    (!chosen.label || (item.entity?.labels.some(isLabel) ?? false)) &&
    (!chosen.ledger || item.ledger === chosen.ledger);
}

/** What the list shows, in its order. */
function chosenItems() {
  return (chosen.q.trim() ? search(chosen.q) : [...itemsByState.values()].flat()).filter(chosenFilter());
}

/** @typedef {[value: string, text: string]} FilterOption */

/** Each value once, in order. @param {string[]} values @param {(value: string) => string} name @returns {FilterOption[]} */
function optionsOf(values, name) {
  return [...new Set(values)].sort(collator.compare).map((value) => [value, name(value)]);
}

/** @param {keyof Choices} key @param {string} label @param {FilterOption[]} options */
function filterField(key, label, options) {
  const select = document.createElement("select");
  select.name = key;
  for (const [value, text] of options) select.add(new Option(text, value));
  select.addEventListener("change", () => choose({ [key]: select.value }));
  return html("label", "quiet", label, select);
}

/** A filter that could leave nothing out is not offered. */
function addFilters() {
  /** @type {FilterOption[]} */
  const states = [...itemsByState.keys()].map((state) => [state, STATES[state][0]]);
  const parents = items.filter(({ at }) => partsOf[at]?.length > 0);
  parents.sort((a, b) => Number(isUnfinished(b)) - Number(isUnfinished(a)) || byName(a, b));
  /** @type {FilterOption[]} */
  const parentOptions = parents.map((item) => [item.uri, idOf(item) ? `${item.title} (${item.id})` : item.title]);
  const labels = optionsOf(
    entities.flatMap((entity) => entity.labels.map((label) => label.toLowerCase())),
    String,
  );
  const ledgers = optionsOf(
    items.map(({ ledger }) => ledger),
    ledgerName,
  );
  const fields = [
    filterField("status", "Status", [["unfinished", "unfinished"], ["any", "any"], ...states]),
    parents.length > 0 && filterField("parent", "Parent", [["", "any"], ...parentOptions]),
    labels.length > 0 && filterField("label", "Label", [["", "any"], ...labels]),
    ledgers.length > 1 && filterField("ledger", "Ledger", [["", "any"], ...ledgers]),
  ];
  byId("filters").append(...present(fields));
}

function showFilters() {
  const values = { ...chosen, status: chosenStatus() };
  for (const select of byId("filters").querySelectorAll("select")) {
    select.value = values[/** @type {keyof Choices} */ (select.name)];
  }
}

function showList() {
  const [found, parent] = [chosenItems(), itemsByUri.get(chosen.parent)];
  const isSearch = chosen.q.trim() !== "";
  const own = isSearch ? searchOwnTasks(chosen.q).filter(chosenFilter()) : [];
  const isFiltered = Object.keys(NO_FILTERS).some((key) => chosen[/** @type {keyof Choices} */ (key)]);
  const groups = present([
    group(isSearch ? "Matches" : "Items", found, row, { first: 50 }),
    group("Among our own tasks", own, row),
  ]);
  const card = html(
    "section",
    "panel",
    isFiltered && button("link clear", () => choose(NO_FILTERS), "Clear"),
    parent?.entity && html("div", "parent", html("h2", "", mention(parent.uri)), ...progressBeneath(parent)),
    ...groups,
    groups.length === 0 && html("p", "quiet", "Nothing matches."),
  );
  byId("list").replaceChildren(card);
}
