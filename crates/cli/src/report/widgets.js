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

/** @param {string} className @param {(event: MouseEvent) => void} action @param {...Child} children */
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

/** @param {number} milliseconds */
function duration(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return counted(Math.floor(hours / 24), "day");
  if (hours > 0) return `${hours} h ${minutes} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

/** @param {number} amount */
function dollars(amount) {
  return amount > 0 && amount < 0.005 ? "under $0.01" : `$${amount.toFixed(2)}`;
}

/** @param {string} text */
function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What somebody wrote, under a label; or nothing. @param {string} label @param {string | null | undefined} text */
function said(label, text) {
  return text ? html("p", "said", html("span", "quiet", `${label} `), text) : null;
}

/** A command with a button that copies it. @param {string} command */
function commandLine(command) {
  const code = html("code", "", command);
  const copy = button(
    "copy",
    async () => {
      try {
        await navigator.clipboard.writeText(command);
        copy.textContent = "Copied";
      } catch {
        // Only a secure page has a clipboard. The reader can still copy what is selected.
        getSelection()?.selectAllChildren(code);
        copy.textContent = "Selected";
      }
      setTimeout(() => copy.replaceChildren("Copy"), 2000);
    },
    "Copy",
  );
  copy.ariaLive = "polite";
  return html("div", "command", code, copy);
}

/** The class that colours an item. @param {Item} item */
function lookOf(item) {
  return item.state === "blocked" && stuckBecause(item) ? "alarm" : STATES[item.state][1];
}

/** @param {Item} item */
function stateBadge(item) {
  const { state, kind, record } = item;
  if (record) return badge(record.standing === "accepted" ? "finished" : "aside", record.standing);
  return badge(lookOf(item), state === "not_work" ? inWords(kind) : STATES[state][0]);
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
  const element = button(className, (event) => select(item, event), ...children);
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
function finishedOf({ byState, total }) {
  const finished = byState.get("finished") ?? 0;
  return total === 0 ? "no tasks yet" : `${finished.toLocaleString("en")} of ${total.toLocaleString("en")} finished`;
}

/** An item's title, badges and id, and `notes` after the id. @param {Item} item @param {...Child} notes */
function titledRow(item, ...notes) {
  return selector(item, "row", html("span", "title", item.title), badgesOf(item), facts(idOf(item), ...notes));
}

/** What the plan says of an item that its state does not. @param {Item} item */
function remarkOn({ state, entity, task }) {
  if (entity?.modifier === "RETIRED" || task?.status === "dropped") return "dropped";
  if (entity?.modifier === "SKIPPED" && state !== "set_aside") return "deferred";
  if (entity?.status === "IN_REVIEW") return "in review";
  return state === "open" && entity?.status === "WIP" && "begun";
}

/** An item in a list, with who has it and how far along it is. @param {Item} item */
function row(item) {
  const holder = claimsOn(item)[0]?.agent ?? (isUnfinished(item) && item.entity?.assignee);
  const parts = partsOf[item.at]?.length > 0 && finishedOf(countsOf(allPartsOf(item)));
  return titledRow(item, holder, parts, remarkOn(item), details.get(item.uri));
}

/** The row of the item that has this name, or else of its title. @param {string?} name @param {string?} title @param {...Child} notes */
function namedRow(name, title, ...notes) {
  const item = itemsByUri.get(name ?? "");
  return item ? titledRow(item, ...notes) : plainRow(title ?? name ?? "", ...notes);
}

/** A row that selects nothing. @param {string} text @param {...Child} notes */
function plainRow(text, ...notes) {
  return html("div", "row", html("span", "title", text), facts(...notes));
}

/** For each list, what makes it show at least so many rows. @type {WeakMap<Element, (count: number) => void>} */
const lengtheners = new WeakMap();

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
  lengtheners.set(rows, (count) => add(Math.max(0, count - rows.children.length)));
  return html("div", "", rows, more);
}

/**
 * A list under a heading, or nothing if it is empty. `total` is for a list that the binary has cut.
 * @template T
 * @param {string} heading @param {T[]} some @param {(it: T) => Child} draw
 */
function group(heading, some, draw, { first = FIRST_ROWS, total = some.length } = {}) {
  if (some.length === 0) return null;
  const count = total > some.length ? `${some.length} of ${total.toLocaleString("en")}` : total.toLocaleString("en");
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

/**
 * A card that is one list, with its length in its title; or nothing if that is empty.
 * @template T
 * @param {string} id @param {string} title @param {T[]} some @param {(it: T) => Child} draw
 * @param {{first?: number, count?: number, before?: Child, after?: Child}} more
 */
function listPanel(id, title, some, draw, { first = FIRST_ROWS, count = some.length, before, after } = {}) {
  if (some.length === 0) return null;
  const card = panel(id, title, before, html("div", "group", list(some, draw, first)), after);
  card?.querySelector("h2")?.append(" ", html("span", "count", count.toLocaleString("en")));
  return card;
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

/** From the left of a bar to its right. @type {State[]} */
const BAR_ORDER = [
  "finished",
  "landed",
  "done",
  "claimed",
  "in_progress",
  "assigned",
  "open",
  "waiting",
  "in_doubt",
  "for_person",
  "behind",
  "blocked",
  "withheld",
  "set_aside",
];

/** @param {Counts} counts @returns {Segment[]} */
function progressSegments({ byState }) {
  const segment = (/** @type {State} */ state) => ({
    label: STATES[state][0],
    look: STATES[state][1],
    count: byState.get(state) ?? 0,
  });
  return BAR_ORDER.map(segment).filter(({ count }) => count > 0);
}

/** @param {Counts} counts */
function progressBar(counts) {
  return counts.total > 0 && bar(progressSegments(counts), counts.total, false);
}

/** The bar with its legend, or nothing. @param {Counts} counts */
function progressSummary(counts) {
  return present([progressBar(counts), counts.total > 0 && legend(progressSegments(counts))]);
}
