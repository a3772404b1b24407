// The graph: a few titled boxes, chosen by the filters or around one item. It scrolls like any part of a page.

const MOST_BOXES = 60;
/** Below the smallest zoom a title could not be read. The graph opens no smaller than `opening`. */
const ZOOM = { smallest: 0.55, opening: 0.8, largest: 2, step: 1.25 };

const drawing = { width: 0, height: 0, scale: 1 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...Node} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A parent comes after its parts, and anything else after what it has an edge to. @param {Edge} edge @returns {Arrow} */
function arrowOf(edge) {
  const [from, kind, to] = edge;
  return isPartOf(edge) ? { from, to, isNeed: false } : { from: to, to: from, isNeed: kind === "blocked_by" };
}

/** @param {number} at */
function arrowsAt(at) {
  return [...edgesFrom(at), ...edgesTo(at)].map(arrowOf);
}

/** An entity's neighbours, then the unfinished work further before and after it, nearest first. @param {number} centre */
function neighbourhood(centre) {
  const found = new Set([centre]);
  /** @type {[at: number, own: "from" | "to"][]} */
  const pending = [
    [centre, "to"],
    [centre, "from"],
  ];
  for (const [at, own] of pending) {
    if (found.size > MOST_BOXES) break;
    const others = arrowsAt(at).flatMap((it) => (it[own] === at ? [own === "to" ? it.from : it.to] : []));
    for (const other of others.filter((it) => !found.has(it) && (at === centre || isUnfinished(items[it])))) {
      found.add(other);
      if (isUnfinished(items[other])) pending.push([other, own]);
    }
  }
  return [...found];
}

/** The first of `wanted`, each followed by those that are linked to it, so that a cut leaves few loose boxes. @param {number[]} wanted */
function firstLinked(wanted) {
  const [allowed, taken] = [new Set(wanted), /** @type {Set<number>} */ (new Set())];
  for (const first of wanted) {
    const linked = new Set(taken.has(first) ? [] : [first]);
    for (const at of linked) {
      taken.add(at);
      if (taken.size === MOST_BOXES) return [...taken];
      for (const end of arrowsAt(at).flatMap(({ from, to }) => [from, to])) if (allowed.has(end)) linked.add(end);
    }
  }
  return [...taken];
}

/** One arrow for each pair, and a need before any other kind. @param {number[]} nodes */
function arrowsAmong(nodes) {
  const shown = new Set(nodes);
  const edges = nodes.flatMap((at) => edgesFrom(at).filter(([, , to]) => to !== at && shown.has(to)));
  const arrows = edges.map(arrowOf).sort((a, b) => Number(a.isNeed) - Number(b.isNeed));
  return [...new Map(arrows.map((arrow) => [`${arrow.from} ${arrow.to}`, arrow])).values()];
}

/** Curves from layer to layer, and runs straight through each that it passes. @param {Place[]} route */
function pathOf(route) {
  const bend = GAP.layer * 0.6;
  const [dx, dy] = route[0].isAcross ? [bend, 0] : [0, bend];
  /** Where a line enters a place (0) or leaves it (1). @param {Place} place @param {0 | 1} end */
  const port = ({ x, y, width, height, isAcross }, end) =>
    isAcross ? [x + end * width, y + height / 2] : [x + width / 2, y + end * height];
  const steps = route.slice(1).map((place, at) => {
    const [[x1, y1], [x2, y2]] = [port(route[at], 1), port(place, 0)];
    return `${at === 0 ? "M" : "L"}${x1} ${y1}C${x1 + dx} ${y1 + dy} ${x2 - dx} ${y2 - dy} ${x2} ${y2}`;
  });
  return steps.join("");
}

/** @param {Item} item @param {Place} place */
function box(item, { x, y, width, height }) {
  // There is room only for the end of an id, which is what tells it from its neighbours'.
  const id = html("span", "quiet", idOf(item) && item.id.split("/").at(-1));
  const line = html("span", "line", priorityBadge(item), stateBadge(item), id);
  const element = selector(item, `box ${lookOf(item)}`, html("span", "title", item.title), line);
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return element;
}

/** The entities to draw, and the words that say which they are. @returns {[number[], Child[]]} */
function graphContent() {
  const centre = itemsByUri.get(chosen.around);
  if (centre?.entity) {
    const near = neighbourhood(centre.at);
    const which = near.length > MOST_BOXES ? `The nearest ${MOST_BOXES} around ` : "Around ";
    const back = button("link", () => choose({ around: "" }), "Use the filters instead");
    return [near.slice(0, MOST_BOXES), [which, html("strong", "", centre.title), " · ", back]];
  }
  const { groups, leftOut } = chosenGroups();
  const wanted = groups.flatMap(({ found }) => found).flatMap(({ at, entity }) => (entity ? [at] : []));
  const notice = chosen.around && !centre ? goneNotice(chosen.around) : filterNotice(wanted.length, leftOut);
  const all = counted(wanted.length, "item");
  const cut = `${MOST_BOXES} of ${all}. Filter, or select an item and show it in the graph, to see others.`;
  return [firstLinked(wanted), [wanted.length > MOST_BOXES ? cut : all, notice]];
}

/** @param {Arrow[]} arrows @param {ReturnType<typeof layOut>} layout */
function drawArrows(arrows, { routes, width, height }) {
  const head = { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const paths = arrows.map(({ from, to, isNeed }, at) => {
    const ends = { "data-from": items[from].uri, "data-to": items[to].uri };
    return svg("path", { class: isNeed ? "arrow" : "arrow loose", d: pathOf(routes[at]), ...ends });
  });
  const marker = svg("marker", head, svg("path", { d: "M0 0L8 4L0 8Z" }));
  return svg("svg", { width, height, "aria-hidden": "true" }, marker, ...paths);
}

function showGraph() {
  const [nodes, caption] = graphContent();
  const arrows = withoutImplied(nodes, arrowsAmong(nodes));
  const room = byId("frame").clientWidth - 1;
  const layout = layOut(nodes, arrows, room / ZOOM.opening);
  byId("graph-caption").replaceChildren(...present(caption));
  byId("canvas").replaceChildren(
    drawArrows(arrows, layout),
    ...layout.boxes.map(([at, place]) => box(items[at], place)),
  );
  Object.assign(drawing, { width: layout.width, height: layout.height });
  zoomTo(Math.max(ZOOM.opening, Math.min(1, room / layout.width)));
  byId("frame").scrollLeft = ((layout.boxes[0]?.[1].x ?? 0) + BOX.width / 2) * drawing.scale - room / 2;
}

function drawnBoxes() {
  return /** @type {HTMLElement[]} */ ([...byId("canvas").querySelectorAll(".box")]);
}

/** Scrolls to the selected box, or to the one that the graph is around if that is new. @param {boolean} isNewGraph */
function revealBox(isNewGraph) {
  const uri = (isNewGraph && chosen.around) || chosen.item;
  const wanted = drawnBoxes().find(({ dataset }) => dataset.uri === uri);
  wanted?.scrollIntoView({ block: "nearest", inline: isNewGraph ? "center" : "nearest" });
}

function markArrows() {
  for (const arrow of byId("canvas").querySelectorAll(".arrow")) {
    const ends = [arrow.getAttribute("data-from"), arrow.getAttribute("data-to")];
    arrow.classList.toggle("chosen", ends.includes(chosen.item));
  }
}

/** Keeps a point of the window over the same point of the drawing. @param {number} scale @param {{x: number, y: number}} [fixed] */
function zoomTo(scale, fixed) {
  const [before, { left, top }] = [drawing.scale, byId("extent").getBoundingClientRect()];
  drawing.scale = Math.max(ZOOM.smallest, Math.min(ZOOM.largest, scale));
  byId("canvas").style.scale = String(drawing.scale);
  byId("extent").style.width = `${drawing.width * drawing.scale}px`;
  byId("extent").style.height = `${drawing.height * drawing.scale}px`;
  if (!fixed) return;
  const growth = drawing.scale / before - 1;
  byId("frame").scrollLeft += (fixed.x - left) * growth;
  scrollBy(0, (fixed.y - top) * growth);
}

/** Selects the nearest box in a direction. @param {HTMLElement} from @param {number} across @param {number} down */
function stepFrom(from, across, down) {
  const ahead = drawnBoxes().flatMap((other) => {
    const [x, y] = [other.offsetLeft - from.offsetLeft, other.offsetTop - from.offsetTop];
    const [forward, aside] = [x * across + y * down, Math.abs(x * down + y * across)];
    return forward > 0 ? [{ other, distance: forward + 3 * aside }] : [];
  });
  const nearest = ahead.sort((a, b) => a.distance - b.distance)[0]?.other;
  nearest?.focus();
  if (nearest) choose({ item: nearest.dataset.uri });
}

/** Two fingers zoom the graph. One finger is left to the browser, which scrolls. */
function listenForPinch() {
  const spread = (/** @type {TouchList} */ touches) =>
    Math.hypot(touches[0].clientX - touches[1].clientX, touches[0].clientY - touches[1].clientY) || 1;
  let scalePerPixel = 0;
  const start = (/** @type {TouchEvent} */ { touches }) => {
    if (touches.length === 2) scalePerPixel = drawing.scale / spread(touches);
  };
  const move = (/** @type {TouchEvent} */ event) => {
    const { touches } = event;
    if (touches.length !== 2 || scalePerPixel === 0) return;
    if (event.cancelable) event.preventDefault();
    const middle = {
      x: (touches[0].clientX + touches[1].clientX) / 2,
      y: (touches[0].clientY + touches[1].clientY) / 2,
    };
    zoomTo(scalePerPixel * spread(touches), middle);
  };
  byId("frame").addEventListener("touchstart", start, { passive: true });
  byId("frame").addEventListener("touchmove", move, { passive: false });
}

function listenToGraph() {
  const frame = byId("frame");
  const zoomIn = () => zoomTo(drawing.scale * ZOOM.step);
  const zoomOut = () => zoomTo(drawing.scale / ZOOM.step);
  const fit = () => zoomTo(Math.min(1, frame.clientWidth / drawing.width));
  /** @type {Record<string, (from: HTMLElement) => void>} */
  const keys = {
    ArrowLeft: (from) => stepFrom(from, -1, 0),
    ArrowRight: (from) => stepFrom(from, 1, 0),
    ArrowUp: (from) => stepFrom(from, 0, -1),
    ArrowDown: (from) => stepFrom(from, 0, 1),
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: fit,
  };
  frame.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key](/** @type {HTMLElement} */ (event.target));
  });
  // A pinch on a trackpad arrives as the wheel with Ctrl. The wheel alone scrolls the page.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(drawing.scale * Math.exp(-event.deltaY / 300), { x: event.clientX, y: event.clientY });
  });
  listenForPinch();
  byId("zoom-in").addEventListener("click", zoomIn);
  byId("zoom-out").addEventListener("click", zoomOut);
  byId("fit").addEventListener("click", fit);
}
