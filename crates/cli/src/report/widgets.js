// The pieces that every view is made of. Text only ever goes in as text nodes.

/** @typedef {Node | string | null | undefined | false} Child What is empty is left out. */

/** How many rows a list usually shows at first, and how many more on request. */
const FIRST_ROWS = 5;
const PAGE = 100;

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/** @param {string} tag @param {string} className @param {...Child} children */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...present(children));
  return element;
}

/** @param {string} className @param {() => void} action @param {...Child} children */
function button(className, action, ...children) {
  const element = html("button", className, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} look @param {string} text */
function badge(look, text) {
  return html("span", `badge ${look}`, text);
}

/** A line of small facts, or nothing. @param {...Child} some */
function facts(...some) {
  const spaced = present(some).flatMap((fact) => [" · ", fact]);
  return spaced.length > 0 && html("span", "quiet facts", ...spaced.slice(1));
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A name from the data, such as `visual_element`, as words. @param {string} name */
function inWords(name) {
  return name.toLowerCase().replaceAll("_", " ");
}

/** In the reader's time zone. @param {string} time */
function moment(time) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date(data.now).getFullYear() ? undefined : "numeric";
  return date.toLocaleString("en-GB", { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
}

/** @param {Item} item */
function stateBadge({ state, kind, record }) {
  const [label, look] = STATES[state];
  if (record) return badge(record.standing === "accepted" ? "finished" : "aside", record.standing);
  return badge(look, state === "not_work" ? inWords(kind) : label);
}

/** @param {Item} item */
function priorityBadge({ entity }) {
  const priority = entity?.priority ?? null;
  return priority !== null && badge(priority < 2 ? "priority urgent" : "priority", `P${priority}`);
}

/** @param {Item} item */
function badgesOf(item) {
  return html("span", "badges", priorityBadge(item), stateBadge(item));
}

/** A button that selects an item. @param {Item} item @param {string} className @param {...Child} children */
function selector(item, className, ...children) {
  const element = button(className, () => choose({ item: item.uri }), ...children);
  element.dataset.uri = item.uri;
  if (item.uri === chosen.item) element.ariaCurrent = "true";
  return element;
}

/** The title of what `name` stands for, as a way to it; or else `name`. @param {string} name */
function mention(name) {
  const item = itemsByUri.get(name);
  return item ? selector(item, "link", item.title) : name;
}

/** Its id, unless its title says as much. @param {Item} item */
function idOf({ id, title }) {
  return id !== title && !id.endsWith(`/${title}`) && id;
}

/** @param {Counts} counts */
function finishedOf({ finished, total }) {
  return total === 0 ? "no tasks yet" : `${finished.toLocaleString("en")} of ${total.toLocaleString("en")} finished`;
}

/** An item's title, badges and id, and `notes` after the id. @param {Item} item @param {...Child} notes */
function titledRow(item, ...notes) {
  return selector(item, "row", html("span", "title", item.title), badgesOf(item), facts(idOf(item), ...notes));
}

/** An item in a list, with who has it and how far along it is. @param {Item} item */
function row(item) {
  const holder = claimsOn(item)[0]?.agent ?? (isUnfinished(item) && item.entity?.assignee);
  const parts = partsOf[item.at]?.length > 0 && finishedOf(progressOf(item.at));
  return titledRow(item, holder, parts);
}

/** A row that selects nothing. @param {string} text @param {...Child} notes */
function plainRow(text, ...notes) {
  return html("div", "row", html("span", "title", text), facts(...notes));
}

/**
 * Shows its first few rows, and more on request, so that its cost does not grow with the project.
 * @template T
 * @param {T[]} some @param {(it: T) => Child} draw @param {number} first
 */
function list(some, draw, first) {
  const rows = html("ul", "");
  const more = button("link more", () => {
    const [firstAdded] = add(PAGE);
    firstAdded?.querySelector("button")?.focus({ preventScroll: true });
  });
  const add = (/** @type {number} */ count) => {
    const added = some.slice(rows.children.length, rows.children.length + count).map((it) => html("li", "", draw(it)));
    rows.append(...added);
    const left = some.length - rows.children.length;
    more.textContent = left > PAGE ? `Show ${PAGE} more of ${left.toLocaleString("en")}` : `Show ${left} more`;
    more.hidden = left === 0;
    return added;
  };
  // A button in place of one row would save nothing.
  add(some.length === first + 1 ? some.length : first);
  return html("div", "", rows, more);
}

/**
 * A list under a heading, or nothing if it is empty. `total` is for a list that the binary has cut.
 * @template T
 * @param {string} heading @param {T[]} some @param {(it: T) => Child} draw
 */
function group(heading, some, draw, { first = FIRST_ROWS, total = some.length } = {}) {
  if (some.length === 0) return null;
  const count = total > some.length ? `the newest ${some.length} of ${total}` : total.toLocaleString("en");
  const title = html("h3", "", heading, " ", html("span", "count", count));
  const section = html("section", "group", title, list(some, draw, first));
  section.ariaLabel = heading;
  return section;
}

/** A group that shows only its heading until it is opened. @param {HTMLElement?} section */
function folded(section) {
  const [heading, rows] = section?.children ?? [];
  section?.replaceChildren(html("details", "", html("summary", "", heading), rows));
  return section;
}

/** A titled card, or nothing if it has nothing to say. @param {string} id @param {string} title @param {...Child} children */
function panel(id, title, ...children) {
  if (present(children).length === 0) return null;
  const section = html("section", "panel", html("h2", "", title), ...children);
  section.id = id;
  return section;
}

/** @typedef {{look: string, label: string, count: number}} Segment */

/** @param {Segment[]} segments @param {number} total @param {boolean} hasNumbers */
function bar(segments, total, hasNumbers) {
  const used = segments.filter(({ count }) => count > 0);
  const pieces = used.map(({ look, count }) => {
    const piece = html("span", look, hasNumbers && String(count));
    piece.style.width = `${(100 * count) / total}%`;
    return piece;
  });
  const element = html("span", hasNumbers ? "bar numbered" : "bar", ...pieces);
  element.role = "img";
  element.ariaLabel = used.map(({ count, label }) => `${count} ${label}`).join(", ");
  return element;
}

/** @param {Segment[]} segments */
function legend(segments) {
  const key = (/** @type {Segment} */ { look, label, count }) =>
    html("span", "", html("span", `swatch ${look}`), `${count.toLocaleString("en")} ${label}`);
  return html("p", "legend quiet", ...segments.map(key));
}

/** `claimed` of the ready work is shown apart. @param {Counts} counts @param {number} claimed @returns {Segment[]} */
function progressSegments(counts, claimed) {
  return [
    { look: "finished", label: "finished", count: counts.finished },
    {
      look: "active",
      label: claimed > 0 ? "claimed or in progress" : "in progress",
      count: counts.in_progress + claimed,
    },
    { look: "ready", label: "can start", count: counts.ready - claimed },
    { look: "waiting", label: "waiting or blocked", count: counts.blocked },
    { look: "aside", label: "not offered", count: counts.withheld },
  ].filter(({ count }) => count > 0);
}

/** @param {Counts} counts @param {number} claimed */
function progressBar(counts, claimed) {
  return counts.total > 0 && bar(progressSegments(counts, claimed), counts.total, false);
}

/** The bar with its legend, or nothing. @param {Counts} counts @param {number} claimed */
function progressSummary(counts, claimed) {
  return present([progressBar(counts, claimed), counts.total > 0 && legend(progressSegments(counts, claimed))]);
}
