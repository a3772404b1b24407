// Starts the page, and keeps it in step with what the reader has chosen.

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const tabs = [...byId("tabs").querySelectorAll("button")];

/** Draws again only what has changed, so that a list keeps its place when an item is selected. @param {Choices?} before */
function render(before) {
  const hasChanged = (/** @type {string} */ key) =>
    before?.[/** @type {keyof Choices} */ (key)] !== chosen[/** @type {keyof Choices} */ (key)];
  document.documentElement.style.colorScheme = ["light", "dark"].includes(chosen.theme) ? chosen.theme : "";
  if (before) notePlaces(before);
  const isNewView = ["view", ...Object.keys(NOTHING_NARROWED)].some(hasChanged);
  // The panel comes first, since it takes room from the graph.
  if (hasChanged("item")) showSelection(before);
  if (isNewView) showView();
  // Opening the panel changes the width of the rows too.
  const isBack = (isNewView || (hasChanged("item") && chosen.view !== "graph")) && returnToView();
  if (isNewView && !isBack) scrollTo(0, Math.min(scrollY, byId("header").clientHeight));
  if (chosen.view === "graph" && !isBack && (isNewView || hasChanged("item"))) revealBox(isNewView);
  markArrows();
}

/** The row or box from which the panel was opened, and to which closing it returns. @type {HTMLElement?} */
let openedFrom = null;

/** The keyboard's focus follows into the panel, which is otherwise after every row. @param {Item} item @param {MouseEvent} event */
function select(item, { currentTarget, detail: clicks }) {
  if (currentTarget instanceof HTMLElement && byId("page").contains(currentTarget)) openedFrom = currentTarget;
  choose({ item: item.uri });
  if (clicks === 0) byId("detail").focus();
}

function showView() {
  for (const tab of tabs) {
    tab.ariaPressed = String(tab.value === chosen.view);
    byId(tab.value).hidden = tab.value !== chosen.view;
  }
  const isAround = chosen.view === "graph" && itemsByUri.get(chosen.around)?.entity !== undefined;
  byId("filters").hidden = chosen.view === "overview" || isAround;
  if (searchField.value !== chosen.q) searchField.value = chosen.q;
  showFilters();
  if (chosen.view === "list") showList();
  if (chosen.view === "graph") showGraph();
}

/** @param {Choices?} before */
function showSelection(before) {
  const detail = byId("detail");
  const hadFocus = detail.contains(document.activeElement);
  showDetail();
  if (chosen.item) returnToItem();
  const selectors = /** @type {HTMLElement[]} */ ([...byId("page").querySelectorAll("[data-uri]")]);
  for (const element of selectors) element.ariaCurrent = element.dataset.uri === chosen.item ? "true" : null;
  if (!detail.hidden && (hadFocus || detailCoversPage())) detail.focus({ preventScroll: true });
  if (detail.hidden && hadFocus) {
    const rows = [openedFrom, ...selectors.filter((it) => it.dataset.uri === before?.item)];
    rows.find((it) => it?.checkVisibility())?.focus({ preventScroll: true });
  }
}

function showHeader() {
  document.title = `${needsTotal > 0 ? `(${needsTotal}) ` : ""}${data.name} · project state`;
  byId("name").textContent = data.name;
  const time = new Date(data.now).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });
  const checkout = data.git?.branch !== data.standup.trunk && `seen from ${data.git?.branch ?? "this checkout"}`;
  const where = data.standup.trunk ? [`trunk ${trunk}`, checkout] : [data.git?.branch];
  const origin = [time.replace(/(\d:\d\d):\d\d/, "$1"), ...where, data.git?.head_short];
  byId("origin").textContent = origin.filter(Boolean).join(" · ");
  byId("origin").title = outline.projection_id && `Projection ${outline.projection_id}`;
  if (data.objective) byId("heading").append(html("p", "", data.objective));
  byId("overall").append(...progressSummary(countsOf(items)));
  showRun();
}

/** Selects the match after the selected one. */
function selectNextMatch() {
  const found = chosenItems();
  const next = found[(found.findIndex(({ uri }) => uri === chosen.item) + 1) % found.length];
  if (next) choose({ item: next.uri });
}

function listen() {
  for (const tab of tabs) {
    tab.addEventListener("click", () =>
      choose({ view: tab.value, around: "", q: tab.value === "overview" ? "" : chosen.q }),
    );
  }
  searchField.addEventListener("input", () => {
    // Filters that are out of sight do not narrow a search.
    const filters = byId("filters").hidden ? NO_FILTERS : {};
    choose({ ...filters, view: "list", q: searchField.value, around: "" }, chosen.view !== "list");
  });
  searchField.addEventListener("keydown", ({ key, isComposing }) => {
    if (key !== "Enter" || isComposing || !chosen.q.trim()) return;
    // On a phone, Enter puts the keyboard away to show the matches.
    if (matchMedia("(hover: none)").matches) searchField.blur();
    else selectNextMatch();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && chosen.item) {
      event.preventDefault();
      choose({ item: "" });
    } else if (event.key === "/" && event.target !== searchField && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      searchField.select();
    }
  });
  byId("theme").addEventListener("click", () => {
    const isDark = chosen.theme ? chosen.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    choose({ theme: isDark ? "light" : "dark" }, false);
  });
  addEventListener("pagehide", storePlaces);
  listenToGraph();
}

for (const tab of tabs) tab.hidden = tab.value === "graph" && entities.length === 0;
history.scrollRestoration = "manual";
const restoreFocus = loadPlaces();
showHeader();
showWarnings();
showOverview();
addFilters();
listen();
render(null);
restoreFocus?.();
followRun();
