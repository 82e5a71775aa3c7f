// The hierarchy, with the game's entities apart from its types. A long list of children is a window of pages, and
// only the pages that are on the screen are kept fresh.

import { setting, whenAddressChanges } from "./address.js";
import { byId, h, pane } from "./dom.js";
import { createEntity } from "./edits.js";
import { ask, Feed, program } from "./server.js";
import { isTreeShown } from "./status.js";
import { badge, button, faint, grouped, icon, iconButton, isType, link } from "./widgets.js";

const pageLength = 200;
const rowHeight = 26; // as in the style sheet
const element = byId("tree");

/** The children of one entity, or the roots of one section. */
class Branch {
  pages = [];
  count = 0;

  constructor(settings) {
    this.settings = settings;
  }

  request(more) {
    return ask("children", { ...this.settings, limit: pageLength, ...more });
  }

  /** `span` is where the page was last drawn, in rows. */
  addPage(offset) {
    const page = { offset, children: [], span: null };
    page.feed = new Feed({
      period: 1000,
      isShown: () => isOnScreen(page.span),
      request: () => this.request({ offset }),
      receive: (reply) => this.fill(page, reply),
    });
    this.pages.push(page);
    this.pages.sort((a, b) => a.offset - b.offset);
    return page;
  }

  fill(page, { children = [], count = 0 }) {
    [page.children, this.count] = [children, count];
    if (count > this.pages[0].offset || this.pages[0].offset === 0) return drawTree();
    this.clear(); // the list has shrunk from under the window
    this.addPage(0).feed.load();
  }

  clear() {
    for (const page of this.pages.splice(0)) page.feed.end();
  }

  /** Moves the window to a child, unless it is there. */
  async show(path) {
    if (this.pages.some((page) => page.children.some((child) => child.path === path))) return;
    const reply = await this.request({ around: path });
    if (reply.error) return;
    const known = this.pages.find((page) => page.offset === reply.offset);
    if (!known) this.clear();
    this.fill(known ?? this.addPage(reply.offset), reply);
  }
}

// A section's key is no path, as a path never starts with a dot.
const sections = [
  { key: ".entities", name: "Entities" },
  { key: ".types", name: "Types" },
];
const open = new Map();
let top = null; // in a very deep tree, the entity that stands in for the sections
let tabStop = null;
let wantsScroll = false;

function isOnScreen(span) {
  if (!span || element.hidden || !isTreeShown()) return false;
  return (
    (span.last + 1) * rowHeight >= element.scrollTop &&
    span.first * rowHeight <= element.scrollTop + element.clientHeight
  );
}

function branchAt(key) {
  if (!open.has(key)) open.set(key, new Branch(key.startsWith(".") ? { only: key.slice(1) } : { path: key }));
  return open.get(key);
}

function setOpen(key, isOpen) {
  open.get(key)?.clear();
  open.delete(key);
  if (isOpen) branchAt(key).addPage(0).feed.load();
  drawTree();
}

// ---- Drawing ----

function addBranch(rows, key, depth) {
  const branch = open.get(key);
  if (!branch?.pages.length) return;
  const [first, end] = [branch.pages[0].offset, branch.pages.at(-1).offset + pageLength];
  const extend = (offset) => () =>
    branch.pages.some((page) => page.offset === offset) || branch.addPage(offset).feed.load();
  if (first > 0)
    rows.push({ key: `.earlier ${key}`, depth, text: `${grouped(first)} earlier`, click: extend(first - pageLength) });
  // Pages are read at different times, so two may hold the same child.
  const listed = new Set();
  for (const page of branch.pages) {
    page.span = { first: rows.length };
    for (const child of page.children.filter(({ path }) => !listed.has(path))) {
      listed.add(child.path);
      rows.push({ ...child, key: child.path, depth });
      if (child.children > 0) addBranch(rows, child.path, depth + 1);
    }
    page.span.last = rows.length;
  }
  if (branch.count > end)
    rows.push({ key: `.later ${key}`, depth, text: `${grouped(branch.count - end)} more`, click: extend(end) });
}

function allRows() {
  for (const branch of open.values()) for (const page of branch.pages) page.span = null;
  const rows = top
    ? [
        {
          key: ".top",
          depth: 0,
          text: "Back to the roots",
          click: () => {
            top = null;
            drawTree();
          },
        },
      ]
    : [];
  const depth = top ? 1 : 0;
  for (const root of top ? [top] : sections) {
    rows.push({ ...root, depth, children: open.get(root.key)?.count ?? 0 });
    addBranch(rows, root.key, depth + 1);
  }
  return rows;
}

function rowContents({ key, path, name, kind, children, text, click }, chosen, tabindex) {
  if (click) return button({ class: "more bare accent", tabindex, click }, text);
  const twist = { tabindex, "aria-expanded": String(open.has(key)), click: () => setOpen(key, !open.has(key)) };
  const count = children > 0 && faint(grouped(children));
  if (!path) return button({ class: "twist section bare", ...twist }, icon("arrow"), name, count);
  return [
    children > 0 || key === top?.key
      ? button({ class: "twist bare", "aria-label": `Children of ${name}`, ...twist }, icon("arrow"))
      : h("span", { class: "twist" }),
    link(path, [h("span", { class: `name ${kind ?? ""}` }, name), badge(kind), count], {
      tabindex,
      "aria-current": path === chosen && "true",
    }),
  ];
}

// Tab stops at one row, and the arrows lead to the others.
const drawTree = pane(
  "tree",
  () => {
    const rows = allRows();
    const chosen = setting("entity");
    const stop = [tabStop, chosen].find((wanted) => rows.some(({ key }) => key === wanted)) ?? rows[0].key;
    return h(
      "ul",
      { class: "rows" },
      rows.map((row) =>
        h(
          "li",
          {
            key: row.key,
            "aria-level": row.depth + 1,
            style: { "--depth": row.depth },
            focusin: () => {
              tabStop = row.key;
            },
          },
          rowContents(row, chosen, row.key === stop ? "0" : "-1"),
        ),
      ),
    );
  },
  scrollToChosen,
);

function scrollToChosen() {
  const row = wantsScroll && element.clientHeight > 0 && element.querySelector("[aria-current]");
  if (!row) return;
  wantsScroll = false;
  const [frame, place] = [element, row].map((node) => node.getBoundingClientRect());
  if (place.top < frame.top || place.bottom > frame.bottom)
    element.scrollTop += place.top - frame.top - frame.height / 3;
}

pane(
  "tree-actions",
  () => program.mayEdit && iconButton("add", "New entity", () => createEntity(), { id: "new-entity" }),
);

// ---- Going to an entity ----

/** Opens the way to an entity, as the entity route gave it, and scrolls to it. */
export async function reveal(entity) {
  if (![...element.querySelectorAll("a")].some((row) => row.title === entity.path)) {
    const line = [...entity.ancestors, entity];
    top = entity.more_ancestors ? { ...line[0], key: line[0].path } : null;
    const parents = [sections[isType(line[0].kind) ? 1 : 0].key, ...line.map(({ path }) => path)];
    await Promise.all(line.map(({ path }, level) => (top && level === 0) || branchAt(parents[level]).show(path)));
  }
  wantsScroll = true;
  drawTree();
}

// ---- Keys ----

/** Lets the arrows move along the rows of a list, and open and close them. */
export function moveByArrows(event) {
  const row = event.target.closest("li");
  if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
  const twist = row.querySelector("button.twist");
  const isOpen = twist?.ariaExpanded === "true";
  const parent = () => {
    let above = row;
    while (above && Number(above.ariaLevel) >= Number(row.ariaLevel)) above = above.previousElementSibling;
    return above;
  };
  const targets = {
    ArrowDown: () => row.nextElementSibling,
    ArrowUp: () => row.previousElementSibling,
    Home: () => row.parentNode.firstElementChild,
    End: () => row.parentNode.lastElementChild,
    ArrowRight: () => (isOpen ? row.nextElementSibling : twist?.click()),
    ArrowLeft: () => (isOpen ? twist.click() : parent()),
  };
  if (!targets[event.key]) return;
  event.preventDefault();
  targets[event.key]()?.lastElementChild.focus();
}

element.addEventListener("keydown", moveByArrows);
whenAddressChanges(drawTree);

export function startTree() {
  for (const { key } of sections) setOpen(key, true);
}
