// Starts the page, and keeps it in step with what the reader has chosen.

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const tabs = [...byId("tabs").querySelectorAll("button")];

/** Draws again only what has changed, so that a list keeps its place when an item is selected. @param {Choices?} before */
function render(before) {
  const hasChanged = (/** @type {string} */ key) =>
    before?.[/** @type {keyof Choices} */ (key)] !== chosen[/** @type {keyof Choices} */ (key)];
  document.documentElement.style.colorScheme = ["light", "dark"].includes(chosen.theme) ? chosen.theme : "";
  // The panel comes first, since it takes room from the graph.
  if (hasChanged("item")) showSelection(before);
  const isNewView = ["view", ...Object.keys(NO_FILTERS)].some(hasChanged);
  if (isNewView) showView();
  if (chosen.view === "graph" && (isNewView || hasChanged("item"))) revealBox(isNewView);
  markArrows();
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
  scrollTo(0, Math.min(scrollY, byId("header").clientHeight));
}

/** @param {Choices?} before */
function showSelection(before) {
  const detail = byId("detail");
  const hadFocus = detail.contains(document.activeElement);
  showDetail();
  const selectors = /** @type {HTMLElement[]} */ ([...byId("page").querySelectorAll("[data-uri]")]);
  for (const element of selectors) element.ariaCurrent = element.dataset.uri === chosen.item ? "true" : null;
  if (!detail.hidden && (hadFocus || detailCoversPage())) detail.focus();
  if (detail.hidden && hadFocus) {
    selectors.find((it) => it.dataset.uri === before?.item && it.checkVisibility())?.focus({ preventScroll: true });
  }
}

function showHeader() {
  document.title = `${data.name} · project state`;
  byId("name").textContent = data.name;
  const time = new Date(data.now).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });
  const origin = [time.replace(/(\d:\d\d):\d\d/, "$1"), data.git?.branch, data.git?.head_short];
  byId("origin").textContent = origin.filter(Boolean).join(" · ");
  byId("origin").title = outline.projection_id && `Projection ${outline.projection_id}`;
  if (data.objective) byId("heading").append(html("p", "", data.objective));
  const counts = outline.progress?.overall;
  if (counts) byId("overall").append(...progressSummary(counts, claimedWhileReady.length));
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
    choose({ view: "list", q: searchField.value, around: "" }, chosen.view !== "list");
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
  listenToGraph();
}

for (const tab of tabs) tab.hidden = tab.value === "graph" && entities.length === 0;
showHeader();
showOverview();
addFilters();
listen();
render(null);
