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

const NO_FILTERS = { q: "", status: "", parent: "", label: "", ledger: "", around: "" };

/** @returns {Choices} */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const pairs = Object.entries(NOTHING_CHOSEN).map(([key, usual]) => [key, given.get(key) ?? usual]);
  const choices = Object.fromEntries(pairs);
  return { ...choices, view: ["list", "graph"].includes(choices.view) ? choices.view : "overview" };
}

let chosen = readAddress();

/** @param {Partial<Choices>} changes @param {boolean} isStep Whether the browser's Back button undoes it. */
function choose(changes, isStep = true) {
  const before = chosen;
  chosen = { ...chosen, ...changes };
  const unusual = Object.entries(chosen).filter(
    ([key, it]) => it !== NOTHING_CHOSEN[/** @type {keyof Choices} */ (key)],
  );
  const address = `#${new URLSearchParams(unusual)}`;
  try {
    if (isStep && address !== location.hash) history.pushState(null, "", address);
    else history.replaceState(null, "", address);
  } catch {
    // A sandboxed frame may not change its address. The page works there without one.
  }
  render(before);
}

addEventListener("popstate", () => {
  const before = chosen;
  chosen = readAddress();
  render(before);
});
