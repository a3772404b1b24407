// The run that writes the page: how it stands, and reloading when it has written a newer one.

const LOOK_EVERY = 2000;
/** A run writes about once a minute even if nothing happens. One that is silent for this long may have been killed. */
const SILENT_AFTER = 5 * 60_000;
/** How long after a key or a touch the page holds still, and how long while text is selected or a menu may be open. */
const HOLD_STILL = { usually: 1500, atMost: 30_000 };

function isRunSilent() {
  return Date.now() - Date.parse(written) > SILENT_AFTER;
}

/** The run, if it is still at work. */
const liveRun = data.run?.is_over === false && !isRunSilent() ? data.run : null;

function showRun() {
  const run = data.run;
  if (!run) return;
  const isSilent = !run.is_over && isRunSilent();
  const isLive = !run.is_over && !isSilent;
  const state = isLive ? (run.stopping ? "stopping" : "running") : isSilent ? "run silent" : "run over";
  const time = duration((isLive ? Date.now() : Date.parse(written)) - Date.parse(run.began));
  const line = facts(
    isSilent ? `no word since ${moment(written)}; it may have been killed` : time,
    counted(run.agents.length, "agent"),
    run.cost_usd !== null && dollars(run.cost_usd),
    run.scope && `on ${itemsByUri.get(run.scope)?.title ?? run.scope}`,
    run.is_over && run.stopping,
  );
  byId("run").replaceChildren(...present([badge(isLive ? "active live" : isSilent ? "alarm" : "aside", state), line]));
  byId("run").hidden = false;
}

let lastInput = Number.NEGATIVE_INFINITY;

function isReaderBusy() {
  const isAmidSomething = getSelection()?.type === "Range" || document.activeElement instanceof HTMLSelectElement;
  return performance.now() - lastInput < (isAmidSomething ? HOLD_STILL.atMost : HOLD_STILL.usually);
}

/** Reloads only once the file is known to be there and newer, so the page outlives a folder that is removed. */
function followRun() {
  if (data.run?.is_over !== false) return;
  const noteInput = () => {
    lastInput = performance.now();
  };
  for (const type of ["keydown", "input", "pointerdown", "pointerup", "touchmove", "wheel"]) {
    addEventListener(type, noteInput, { capture: true, passive: true });
  }
  /** @type {HTMLIFrameElement?} */
  let probe = null;
  addEventListener("message", ({ source, data: itsTime }) => {
    if (source === probe?.contentWindow && itsTime !== written && !isReaderBusy()) location.reload();
  });
  const look = () => {
    showRun();
    probe?.remove();
    // With the time in its address, it comes from no cache.
    const src = `${location.href.split(/[?#]/)[0]}?${Date.now()}`;
    probe = Object.assign(document.createElement("iframe"), { name: PROBE, hidden: true, src });
    document.body.append(probe);
    setTimeout(look, isRunSilent() ? 15 * LOOK_EVERY : LOOK_EVERY);
  };
  setTimeout(look, LOOK_EVERY);
}
