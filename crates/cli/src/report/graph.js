// The graph: placing the figures by level, drawing them, and moving about in it.

const BOX = { width: 190, height: 40, across: 64, down: 12, wrap: 14 };
const READABLE = 0.35;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A column for each level, or several side by side for a level that would be too tall. */
function arrange() {
  const sorted = [...figures.keys()].sort(
    (a, b) => figures[a].level - figures[b].level || data.order[a] - data.order[b],
  );
  const levels = Map.groupBy(sorted, (at) => figures[at].level);
  const rows = Math.max(12, Math.ceil(Math.sqrt(figures.length) * 2.4));
  const height = Math.min(rows, Math.max(0, ...[...levels.values()].map((level) => level.length)));
  const places = figures.map(() => ({ x: 0, y: 0, column: 0, row: 0 }));
  /** @type {number[][]} */
  const columns = [];
  const headings = [];
  let x = 0;
  for (const [level, members] of levels) {
    headings.push(
      svg("text", { x, y: -14, class: "level" }, figures[members[0]].cycle === null ? `Level ${level}` : "Cycles"),
    );
    const length = Math.ceil(members.length / Math.ceil(members.length / rows));
    for (let start = 0; start < members.length; start += length, x += BOX.width + BOX.wrap) {
      const column = members.slice(start, start + length);
      // A short column is spread out, so that edges can be seen between its boxes.
      const pitch = Math.min(2.2, height / length);
      for (const [row, at] of column.entries()) {
        places[at] = {
          x,
          y: ((row - (length - 1) / 2) * pitch + (height - 1) / 2) * (BOX.height + BOX.down),
          column: columns.length,
          row,
        };
      }
      columns.push(column);
    }
    x += BOX.across - BOX.wrap;
  }
  return { places, columns, headings, width: x - BOX.across, height: height * (BOX.height + BOX.down) };
}

class Graph {
  /** @param {(at: number?) => void} onChoose */
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.frame = byId("graph");
    this.canvas = byId("canvas");
    this.layout = arrange();
    this.view = { x: 0, y: 0, scale: 1 };
    /** @type {number?} */
    this.chosen = null;
    const ready = new Set(buildable);
    this.nodes = figures.map((figure, at) => this.node(figure, at, ready.has(at)));
    this.chosenEdges = svg("path", { class: "edges chosen" });
    const lineCount = bundles.reduce((sum, { from, to }) => sum + from.length + to.length, edges.length);
    this.canvas.style.setProperty(
      "--edge-opacity",
      String(Math.max(0.05, Math.min(0.8, 9 / Math.sqrt(lineCount + 1) / 1.5))),
    );
    /** @param {boolean} isNeed */
    const drawn = (isNeed) =>
      this.lines(edges.filter(([, kind]) => (kind === "blocked_by") === isNeed)) +
      this.fans(bundles.filter(({ kind }) => (kind === "blocked_by") === isNeed));
    this.canvas.append(
      svg("path", { class: "edges", d: drawn(true) }),
      svg("path", { class: "edges loose", d: drawn(false) }),
      this.chosenEdges,
    );
    for (const element of [...this.layout.headings, ...this.nodes]) this.canvas.append(element);
    this.listen();
    this.fit();
  }

  /** @param {Figure} figure @param {number} at @param {boolean} isReady */
  node(figure, at, isReady) {
    const { x, y } = this.layout.places[at];
    const marks = Object.entries({ ready: isReady, cycle: figure.cycle !== null, orphan: figure.is_orphan });
    const marked = marks.filter(([, applies]) => applies).map(([mark]) => mark);
    const letters = [...shortName(figure)];
    const name =
      letters.length > 23 ? `${letters.slice(0, 9).join("")}…${letters.slice(-12).join("")}` : letters.join("");
    const classes = ["node", look(figure), ...marked].join(" ");
    return svg(
      "g",
      { id: `node-${at}`, class: classes, role: "option", "data-uri": figure.uri, transform: `translate(${x} ${y})` },
      svg("title", {}, `${figure.uri}, ${standing(figure)}`),
      svg("rect", { width: BOX.width, height: BOX.height, rx: 6 }),
      svg("text", { x: 8, y: 17 }, name),
      svg(
        "text",
        { x: 8, y: 32, class: "standing" },
        [standing(figure), ...(figure.is_work ? [] : [figure.kind]), ...marked].join(" · "),
      ),
    );
  }

  /** One path for all, since thousands of elements would make it slow. @param {Edge[]} some */
  lines(some) {
    const middle = BOX.height / 2;
    const line = (/** @type {Edge} */ [from, , to]) => {
      const [left, right] = [this.layout.places[to], this.layout.places[from]].sort((a, b) => a.x - b.x);
      const [start, end] = [left.x + BOX.width, left.x === right.x ? right.x + BOX.width : right.x];
      const bends = start === end ? [start + 36, end + 36] : [start + (end - start) / 2, start + (end - start) / 2];
      return `M${start} ${left.y + middle}C${bends[0]} ${left.y + middle} ${bends[1]} ${right.y + middle} ${end} ${right.y + middle}`;
    };
    return some.map(line).join("");
  }

  /** For each bundle, a line from each of its ends to one point between them. @param {Bundle[]} some */
  fans(some) {
    const { places } = this.layout;
    const fan = (/** @type {Bundle} */ { from, to }) => {
      const starts = to.map((at) => ({ x: places[at].x + BOX.width, y: places[at].y + BOX.height / 2 }));
      const ends = from.map((at) => ({ x: places[at].x, y: places[at].y + BOX.height / 2 }));
      const left = starts.reduce((most, { x }) => Math.max(most, x), -Infinity);
      const right = ends.reduce((least, { x }) => Math.min(least, x), Infinity);
      const junction = `${(left + right) / 2} ${this.layout.height / 2}`;
      return [...starts, ...ends].map(({ x, y }) => `M${x} ${y}L${junction}`);
    };
    return some.flatMap(fan).join("");
  }

  /** @param {{x: number, y: number, scale: number}} view */
  show(view) {
    this.view = view;
    this.canvas.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    this.canvas.classList.toggle("far", view.scale < READABLE);
  }

  /** Puts a point of the drawing in the middle. @param {number} x @param {number} y @param {number} scale */
  centre(x, y, scale) {
    this.show({ x: this.frame.clientWidth / 2 - x * scale, y: this.frame.clientHeight / 2 - y * scale, scale });
  }

  fit() {
    const { width, height } = this.layout;
    const scale = Math.min(1.1, this.frame.clientWidth / (width + 80), this.frame.clientHeight / (height + 70));
    this.centre(width / 2, height / 2 - 20, scale);
  }

  /** Zooms about a point of the frame. @param {number} factor */
  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const by = Math.min(3, Math.max(0.005, this.view.scale * factor)) / this.view.scale;
    this.show({ x: x - (x - this.view.x) * by, y: y - (y - this.view.y) * by, scale: this.view.scale * by });
  }

  /** Fades all but `some`, or nothing. @param {Set<number>?} some */
  spotlight(some) {
    for (const [at, node] of this.nodes.entries()) node.classList.toggle("faded", some !== null && !some.has(at));
  }

  /** @param {number?} at */
  choose(at) {
    this.chosen = at;
    const impacted = new Set(at === null ? [] : impactOf(at));
    const own = at === null ? [] : [...edgesFrom(at), ...edgesTo(at)];
    for (const [other, node] of this.nodes.entries()) {
      node.setAttribute("aria-selected", String(other === at));
      node.classList.toggle("impacted", impacted.has(other));
    }
    this.spotlight(at === null ? null : new Set([at, ...impacted, ...own.flatMap(([from, , to]) => [from, to])]));
    this.chosenEdges.setAttribute("d", this.lines(own));
    this.frame.setAttribute("aria-activedescendant", at === null ? "" : `node-${at}`);
    if (at !== null) this.reveal(at);
    this.onChoose(at);
  }

  /** Moves only if the figure cannot be read where it is. @param {number} at */
  reveal(at) {
    const [{ x, y }, { scale }] = [this.layout.places[at], this.view];
    const [left, top] = [this.view.x + x * scale, this.view.y + y * scale];
    const fits =
      left >= 0 &&
      top >= 0 &&
      left + BOX.width * scale <= this.frame.clientWidth &&
      top + BOX.height * scale <= this.frame.clientHeight;
    if (!fits || scale < READABLE) this.centre(x + BOX.width / 2, y + BOX.height / 2, Math.max(scale, 0.8));
  }

  /** @param {number} across @param {number} down */
  step(across, down) {
    const { places, columns } = this.layout;
    if (this.chosen === null) return this.choose(columns[0]?.[0] ?? null);
    const here = places[this.chosen];
    const distance = (/** @type {number} */ at) => Math.abs(places[at].y - here.y);
    const beside = columns[here.column + across]?.toSorted((a, b) => distance(a) - distance(b))[0];
    this.choose((across === 0 ? columns[here.column][here.row + down] : beside) ?? this.chosen);
  }

  listen() {
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.step(-1, 0),
      ArrowRight: () => this.step(1, 0),
      ArrowUp: () => this.step(0, -1),
      ArrowDown: () => this.step(0, 1),
      Escape: () => this.choose(null),
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.fit(),
    };
    this.frame.addEventListener("keydown", (event) => {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    this.frame.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = this.frame.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    });
    let dragged = 0;
    this.frame.addEventListener("pointerdown", () => {
      dragged = 0;
    });
    this.frame.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      dragged += Math.hypot(movementX, movementY);
      this.show({ ...this.view, x: this.view.x + movementX, y: this.view.y + movementY });
    });
    this.frame.addEventListener("click", ({ target }) => {
      const node = /** @type {Element} */ (target).closest(".node");
      if (dragged < 5) this.choose(node ? Number(node.id.slice("node-".length)) : null);
    });
    byId("zoom-in").addEventListener("click", keys["+"]);
    byId("zoom-out").addEventListener("click", keys["-"]);
    byId("fit").addEventListener("click", keys[0]);
  }
}
