// Draws a pane from a description of it, and touches only what differs from last time. So a click, the focus, a
// selection and the scroll all outlast a redraw. Names and values only ever become text nodes and attributes.

export const byId = (id) => document.getElementById(id);

const isPresent = (child) => child !== null && child !== undefined && child !== false && child !== "";

/**
 * Describes an element. A function among the properties handles the event of its name, `style` holds CSS variables,
 * and `key` tells the element from its siblings as they come, go and move.
 */
export const h = (tag, properties, ...children) => ({
  tag,
  properties,
  children: children.flat(Infinity).filter(isPresent),
});

// ---- Controls ----

export const isTextBox = (node) => node?.matches?.("input:not([type=checkbox]), textarea") ?? false;

/** Shows the value that a control was last described with, whatever the user has done to it. */
export function resetControl(node) {
  node.isDirty = false;
  node.removeAttribute("aria-invalid");
  const name = node.type === "checkbox" ? "checked" : "value";
  const wanted = node.described?.[name];
  if (wanted !== undefined && node[name] !== wanted) node[name] = wanted;
}

// A box that has the focus stands still, and so does a control whose edit is on its way.
function patchControl(node) {
  if (!node.isPending && !(node === document.activeElement && isTextBox(node))) resetControl(node);
}

// ---- Patching ----

const svgTags = new Set(["svg", "g", "path", "rect", "text", "title", "line"]);

function create({ tag }, parent) {
  const isSvg = svgTags.has(tag) || parent instanceof SVGElement;
  return isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

const dispatch = (event) => event.currentTarget.described[event.type]?.(event);

function patchProperty(node, name, value, old) {
  if (typeof value === "function") node.addEventListener(name, dispatch);
  else if (name === "style") for (const variable in value) node.style.setProperty(variable, value[variable]);
  else if (value === old || ["key", "value", "checked"].includes(name)) return;
  else if (isPresent(value)) node.setAttribute(name, value);
  else node.removeAttribute(name);
}

// A value stands still while a selection starts in it.
function isBeingCopied({ parentElement: holder }) {
  const { isCollapsed, anchorNode } = getSelection();
  return !isCollapsed && holder?.matches("td, .reading") && holder.contains(anchorNode);
}

function patch(node, description) {
  if (typeof description !== "object") {
    if (node.data !== String(description) && !isBeingCopied(node)) node.data = description;
    return;
  }
  const { properties, children } = description;
  const old = node.described ?? {};
  node.described = properties;
  for (const name of Object.keys({ ...old, ...properties })) patchProperty(node, name, properties[name], old[name]);
  patchChildren(node, children);
  if ("value" in properties || "checked" in properties) patchControl(node);
}

// Without a key, an element is "the third <div> of that class". Counting also keeps equal keys apart.
function identities(descriptions) {
  const seen = new Map();
  return descriptions.map(({ tag, properties }) => {
    const kind = tag ? `${tag} ${properties.key ?? properties.id ?? properties.class?.split(" ")[0]}` : "text";
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return `${seen.get(kind)} ${kind}`;
  });
}

function patchChildren(parent, descriptions) {
  const old = new Map([...parent.childNodes].map((node) => [node.identity, node]));
  const nodes = identities(descriptions).map((identity, index) => {
    const description = descriptions[index];
    const node = old.get(identity) ?? (description.tag ? create(description, parent) : new Text());
    old.delete(identity);
    node.identity = identity;
    patch(node, description);
    return node;
  });
  for (const node of old.values()) node.remove();
  if (nodes.every((node, index) => node === parent.childNodes[index])) return;

  // Moving a node would take the focus or the selection from it, so the others move around it.
  const holding = (inner) => nodes.find((node) => node.contains(inner));
  const fixed = holding(document.activeElement) ?? holding(getSelection().anchorNode);
  let next = null;
  for (const node of nodes.reverse()) {
    if (node !== fixed && (node.parentNode !== parent || node.nextSibling !== next)) parent.insertBefore(node, next);
    next = node;
  }
}

/** Makes `children` the contents of an element. If what had the focus is gone, its nearest ancestor takes it. */
export function render(root, ...children) {
  const focused = [];
  for (let node = document.activeElement; root.contains(node); node = node.parentNode) focused.push(node);
  patchChildren(root, h("", {}, children).children);
  const heir = focused.find((node) => node.isConnected);
  if (heir === focused[0]) return;
  if (!heir.hasAttribute("tabindex")) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

// ---- Panes ----

// Nothing moves between a press and its click. A menu may swallow the release, so the wait has an end.
const longestPress = 3000;
const waiting = new Set();
let pressTimer = null;

function release() {
  clearTimeout(pressTimer);
  pressTimer = null;
  setTimeout(() => [...waiting].forEach((draw) => draw()));
}

addEventListener(
  "pointerdown",
  (event) => {
    clearTimeout(pressTimer);
    pressTimer = event.target.closest("select") ? null : setTimeout(release, longestPress);
  },
  true,
);
for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, release, true);

const panes = [];

/** Gives a function that draws an element as `describe` says. `then` runs after each drawing. */
export function pane(id, describe, then = () => {}) {
  const draw = () => {
    if (pressTimer !== null) return void waiting.add(draw);
    waiting.delete(draw);
    render(byId(id), describe());
    then();
  };
  panes.push(draw);
  return draw;
}

export const drawAll = () => panes.forEach((draw) => draw());
