// All that the reader has chosen. It is kept after the `#` of the address, so a reload or a link brings it back.

const NOTHING_CHOSEN = {
  view: "overview",
  q: "",
  status: "",
  parent: "",
  label: "",
  ledger: "",
  around: "",
  item: "",
  theme: "",
};
/** @typedef {typeof NOTHING_CHOSEN} Choices */

const NO_FILTERS = { status: "", parent: "", label: "", ledger: "" };
/** With the view, these decide what the page shows beside the selected item. */
const NOTHING_NARROWED = { ...NO_FILTERS, q: "", around: "" };

/** @returns {Choices} */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const pairs = Object.entries(NOTHING_CHOSEN).map(([key, usual]) => [key, given.get(key) ?? usual]);
  const choices = Object.fromEntries(pairs);
  return { ...choices, view: ["list", "graph"].includes(choices.view) ? choices.view : "overview" };
}

let chosen = readAddress();

/** @param {boolean} isStep */
function writeAddress(isStep) {
  const unusual = Object.entries(chosen).filter(
    ([key, it]) => it !== NOTHING_CHOSEN[/** @type {keyof Choices} */ (key)],
  );
  const address = `#${new URLSearchParams(unusual)}`;
  try {
    if (isStep && address !== location.hash) history.pushState("visited", "", address);
    else history.replaceState("visited", "", address);
  } catch {
    // A sandboxed frame may not change its address. The page works there without one.
  }
}

/** @param {Partial<Choices>} changes @param {boolean} isStep Whether the browser's Back button undoes it. */
function choose(changes, isStep = true) {
  const before = chosen;
  chosen = { ...chosen, ...changes };
  writeAddress(isStep);
  render(before);
}

addEventListener("popstate", ({ state }) => {
  const [before, given] = [chosen, readAddress()];
  // The theme is no step, so going back does not undo it. Only a new link brings another.
  chosen = { ...given, theme: (state !== "visited" && given.theme) || before.theme };
  writeAddress(false);
  render(before);
});
