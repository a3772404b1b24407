// The reader's place in each view and each item: what is unfolded, and where it is scrolled to. It outlasts a reload.

/**
 * @typedef {object} Whereabouts
 * @property {[key: string, rows: number][]} lists
 * @property {string[]} unfolded
 * @property {number} scroll
 * @property {[key: string, top: number][]} landmarks Rows that were in sight. Others may come and go above them.
 * @property {[scale: number, left: number]} [graph]
 */

const PLACES_KEPT = 40;
const LANDMARKS = 7;
const PLACES_KEY = `project-state ${location.pathname}`;
const FOCUSABLE = "button, input, select, summary, [tabindex]";

/** The one that was left last comes last. @type {Map<string, Whereabouts>} */
const places = new Map();

/** The elements that match, by keys that a newer page gives to the same things. @param {HTMLElement} root @param {string} selector */
function keyed(root, selector) {
  /** @type {Map<string, HTMLElement>} */
  const found = new Map();
  /** @type {Map<string, number>} */
  const namesakes = new Map();
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))) {
    const subject = element.dataset.uri ?? element.closest("li")?.querySelector("[data-uri]")?.getAttribute("data-uri");
    const name = [element.closest("[id]")?.id, element.closest(".group")?.ariaLabel, element.tagName, subject].join(
      " ",
    );
    namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
    found.set(`${name} ${namesakes.get(name)}`, element);
  }
  return found;
}

/** @param {Choices} choices */
function viewKey(choices) {
  return choices.view === "overview" ? "overview" : JSON.stringify({ ...choices, item: "", theme: "" });
}

/** @param {string} key @param {HTMLElement} root @param {Element} scroller */
function notePlace(key, root, scroller) {
  const tops = Array.from(keyed(root, ".row[data-uri]"), ([key, row]) => {
    return /** @type {[string, number]} */ ([key, row.checkVisibility() ? row.getBoundingClientRect().top : -1]);
  });
  /** @type {Whereabouts} */
  const place = {
    lists: Array.from(keyed(root, "ul"), ([key, rows]) => [key, rows.children.length]),
    unfolded: [...keyed(root, "details")].filter(([, fold]) => fold.hasAttribute("open")).map(([key]) => key),
    scroll: scroller.scrollTop,
    landmarks: tops.filter(([, top]) => scroller.scrollTop > 0 && top > 0 && top < innerHeight).slice(0, LANDMARKS),
  };
  if (root.id === "graph") place.graph = [drawing.scale, byId("frame").scrollLeft];
  places.delete(key);
  places.set(key, place);
  for (const old of [...places.keys()].slice(0, -PLACES_KEPT)) places.delete(old);
}

/** Says whether the reader has been there. @param {string} key @param {HTMLElement} root @param {Element} scroller */
function returnToPlace(key, root, scroller) {
  const place = places.get(key);
  if (!place) return false;
  const [lengths, unfolded] = [new Map(place.lists), new Set(place.unfolded)];
  for (const [key, rows] of keyed(root, "ul")) lengtheners.get(rows)?.(lengths.get(key) ?? 0);
  for (const [key, fold] of keyed(root, "details")) fold.toggleAttribute("open", unfolded.has(key));
  if (place.graph) {
    zoomTo(place.graph[0]);
    byId("frame").scrollLeft = place.graph[1];
  }
  scroller.scrollTop = place.scroll;
  const rows = keyed(root, ".row[data-uri]");
  const shifts = place.landmarks.flatMap(([key, top]) => {
    const row = rows.get(key);
    return row?.checkVisibility() ? [row.getBoundingClientRect().top - top] : [];
  });
  // The middle one, since a row whose state has changed may have moved far.
  scroller.scrollTop += shifts.sort((a, b) => a - b)[shifts.length >> 1] ?? 0;
  return true;
}

/** For what is on the screen, before it is replaced. @param {Choices} shown */
function notePlaces(shown) {
  notePlace(viewKey(shown), byId(shown.view), document.documentElement);
  if (shown.item) notePlace(`item ${shown.item}`, byId("detail"), byId("detail"));
}

function returnToView() {
  return returnToPlace(viewKey(chosen), byId(chosen.view), document.documentElement);
}

function returnToItem() {
  return returnToPlace(`item ${chosen.item}`, byId("detail"), byId("detail"));
}

function storePlaces() {
  notePlaces(chosen);
  const focus = [...keyed(document.body, FOCUSABLE)].find(([, it]) => it === document.activeElement)?.[0];
  try {
    sessionStorage.setItem(PLACES_KEY, JSON.stringify({ places: [...places], focus, caret: searchField.selectionEnd }));
  } catch {
    // Without storage, a reload keeps only what is in the address.
  }
}

/** Takes in what the page stored before it was reloaded, and gives what puts the focus back. */
function loadPlaces() {
  try {
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    const stored = navigation.type !== "navigate" && JSON.parse(sessionStorage.getItem(PLACES_KEY) ?? "null");
    if (!stored) return null;
    for (const [key, place] of stored.places) places.set(key, place);
    return () => {
      keyed(document.body, FOCUSABLE).get(stored.focus)?.focus({ preventScroll: true });
      if (document.activeElement === searchField) searchField.setSelectionRange(stored.caret, stored.caret);
    };
  } catch {
    return null;
  }
}
