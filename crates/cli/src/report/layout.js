// Places the boxes of a small graph in layers. It knows nothing of the page.

const BOX = { width: 216, height: 78 };
/** The space between two layers, two boxes of one layer, and two unconnected clusters. */
const GAP = { layer: 44, box: 12, cluster: 24 };
const ORDERING_SWEEPS = 4;

/** @typedef {{from: number, to: number, isNeed: boolean}} Arrow From what comes first. */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {Area & {isAcross: boolean}} Place `isAcross` if its layers run from left to right. */

/** For each node, the other ends of its arrows. @param {number[]} nodes @param {Arrow[]} arrows @param {"from" | "to"} own */
function neighbours(nodes, arrows, own) {
  const byNode = Map.groupBy(arrows, (arrow) => arrow[own]);
  return new Map(nodes.map((node) => [node, (byNode.get(node) ?? []).map((it) => (own === "to" ? it.from : it.to))]));
}

/** Each node's layer: one past the last of those before it. An arrow that closes a cycle does not count. @param {Map<number, number[]>} before */
function layersOf(before) {
  /** @type {Map<number, number>} */
  const layers = new Map();
  /** @param {number} node @returns {number} */
  const layerOf = (node) => {
    if (!layers.has(node)) {
      layers.set(node, -1);
      layers.set(node, 1 + Math.max(-1, ...(before.get(node) ?? []).map(layerOf)));
    }
    return layers.get(node) ?? 0;
  };
  for (const node of before.keys()) layerOf(node);
  return layers;
}

/** Without the arrows that a longer way implies. Only needs can imply a need. @param {number[]} nodes @param {Arrow[]} arrows */
function withoutImplied(nodes, arrows) {
  const layers = layersOf(neighbours(nodes, arrows, "to"));
  const forward = arrows.filter(({ from, to }) => (layers.get(from) ?? 0) < (layers.get(to) ?? 0));
  const twoOrMoreAway = (/** @type {Arrow[]} */ some) => {
    const after = neighbours(nodes, some, "from");
    const next = (/** @type {number} */ node) => after.get(node) ?? [];
    const beyond = (/** @type {number} */ node) => {
      const found = new Set(next(node).flatMap(next));
      for (const far of found) for (const further of next(far)) found.add(further);
      return found;
    };
    return new Map(nodes.map((node) => [node, beyond(node)]));
  };
  const [byNeeds, byAny] = [forward.filter(({ isNeed }) => isNeed), forward].map(twoOrMoreAway);
  return arrows.filter(({ from, to, isNeed }) => !(isNeed ? byNeeds : byAny).get(from)?.has(to));
}

/**
 * Each node's layer, and each arrow's route. In every layer that it passes, an arrow gets a node of its own with a
 * negative number, so that it runs between the boxes and not behind them.
 * @param {number[]} nodes @param {Arrow[]} arrows
 */
function routesOf(nodes, arrows) {
  const [before, after] = [neighbours(nodes, arrows, "to"), neighbours(nodes, arrows, "from")];
  const layers = layersOf(before);
  const layerOf = (/** @type {number} */ node) => layers.get(node) ?? 0;
  // A node that needs nothing goes next to the first that needs it, which keeps its arrows short.
  for (const node of nodes.filter((it) => before.get(it)?.length === 0 && after.get(it)?.length)) {
    layers.set(node, Math.max(0, Math.min(...(after.get(node) ?? []).map(layerOf)) - 1));
  }
  const route = (/** @type {Arrow} */ { from, to }) => {
    const passed = [];
    for (let layer = layerOf(from) + 1; layer < layerOf(to); layer++) {
      passed.push(-layers.size);
      layers.set(-layers.size, layer);
    }
    return [from, ...passed, to];
  };
  return { routes: arrows.map(route), layers };
}

/** The connected nodes in layers, each ordered so that few arrows cross. @param {number[]} nodes @param {ReturnType<typeof routesOf>} routed */
function clustersOf(nodes, { routes, layers }) {
  const steps = routes.flatMap((route) => route.slice(1).map((to, at) => ({ from: route[at], to, isNeed: true })));
  const [before, after] = [neighbours([...layers.keys()], steps, "to"), neighbours([...layers.keys()], steps, "from")];
  const layerOf = (/** @type {number} */ node) => layers.get(node) ?? 0;
  const [clusters, seen] = [/** @type {number[][][]} */ ([]), new Set()];
  for (const first of nodes) {
    if (seen.has(first)) continue;
    const members = new Set([first]);
    for (const node of members) {
      seen.add(node);
      for (const other of [...(before.get(node) ?? []), ...(after.get(node) ?? [])]) members.add(other);
    }
    const sorted = [...members].sort((a, b) => layerOf(a) - layerOf(b) || nodes.indexOf(a) - nodes.indexOf(b));
    const cluster = [...Map.groupBy(sorted, layerOf).values()];
    for (let sweep = 0; sweep < ORDERING_SWEEPS; sweep++) {
      if (sweep % 2 === 0) sortByNeighbours(cluster.toReversed(), after);
      else sortByNeighbours(cluster, before);
    }
    clusters.push(cluster);
  }
  return clusters;
}

/** Moves each node towards the middle of its neighbours in earlier layers. @param {number[][]} layers @param {Map<number, number[]>} linked */
function sortByNeighbours(layers, linked) {
  /** @type {Map<number, number>} */
  const offsets = new Map();
  for (const layer of layers) {
    const offset = (/** @type {number} */ place) => place - (layer.length - 1) / 2;
    const wanted = new Map(
      layer.map((node, place) => {
        const known = (linked.get(node) ?? []).flatMap((other) => offsets.get(other) ?? []);
        return [node, known.length > 0 ? known.reduce((sum, it) => sum + it) / known.length : offset(place)];
      }),
    );
    layer.sort((a, b) => (wanted.get(a) ?? 0) - (wanted.get(b) ?? 0));
    for (const [place, node] of layer.entries()) offsets.set(node, offset(place));
  }
}

/** One cluster, with its layers from left to right or from top to bottom. @param {number[][]} layers @param {boolean} isAcross */
function placeCluster(layers, isAcross) {
  const [length, breadth] = isAcross ? [BOX.width, BOX.height] : [BOX.height, BOX.width];
  const breadthOf = (/** @type {number} */ node) => (node < 0 ? 0 : breadth);
  const spans = layers.map((layer) => layer.reduce((sum, node) => sum + breadthOf(node) + GAP.box, -GAP.box));
  const [longest, broadest] = [layers.length * (length + GAP.layer) - GAP.layer, Math.max(...spans)];
  /** @type {Map<number, Place>} */
  const places = new Map();
  for (const [number, layer] of layers.entries()) {
    const along = number * (length + GAP.layer);
    let side = (broadest - spans[number]) / 2;
    for (const node of layer) {
      const [x, y, width, height] = isAcross
        ? [along, side, length, breadthOf(node)]
        : [side, along, breadthOf(node), length];
      places.set(node, { x, y, width, height, isAcross });
      side += breadthOf(node) + GAP.box;
    }
  }
  return { places, width: isAcross ? longest : broadest, height: isAcross ? broadest : longest };
}

/** The highest free place for something of this size. @param {Area[]} taken @param {{width: number, height: number}} size @param {number} room */
function freeArea(taken, { width, height }, room) {
  const lefts = [0, ...taken.map((it) => it.x + it.width + GAP.cluster).filter((x) => x + width <= room)];
  const below = (/** @type {number} */ x) => {
    const above = taken.filter((it) => it.x < x + width + GAP.cluster && x < it.x + it.width + GAP.cluster);
    return { x, y: Math.max(0, ...above.map((it) => it.y + it.height + GAP.cluster)), width, height };
  };
  return lefts.map(below).sort((a, b) => a.y - b.y || a.x - b.x)[0];
}

/** Clusters in the order of `nodes`, and lone boxes last. @param {number[]} nodes @param {Arrow[]} arrows @param {number} room */
function layOut(nodes, arrows, room) {
  const routed = routesOf(nodes, arrows);
  const clusters = clustersOf(nodes, routed).sort((a, b) => Number(b.length > 1) - Number(a.length > 1));
  /** @type {Map<number, Place>} */
  const places = new Map();
  /** @type {Area[]} */
  const taken = [];
  for (const layers of clusters) {
    const [across, down] = [placeCluster(layers, true), placeCluster(layers, false)];
    const cluster = across.width <= Math.max(room, down.width) ? across : down;
    const area = freeArea(taken, cluster, room);
    for (const [node, place] of cluster.places)
      places.set(node, { ...place, x: area.x + place.x, y: area.y + place.y });
    taken.push(area);
  }
  const placeOf = (/** @type {number} */ node) => /** @type {Place} */ (places.get(node));
  return {
    boxes: [...places].filter(([node]) => node >= 0),
    routes: routed.routes.map((route) => route.map(placeOf)),
    width: Math.max(0, ...taken.map((it) => it.x + it.width)),
    height: Math.max(0, ...taken.map((it) => it.y + it.height)),
  };
}
