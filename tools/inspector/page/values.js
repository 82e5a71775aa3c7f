// An editor for each kind of value. Each edit writes only its own part, so the program's changes to the rest stay.
//
// A `part` is { layouts, layout, value, at, name, owner }: `at` leads to it in the JSON of the whole value, and the
// `owner` of that has `write(at, json, what)` unless it is read-only. An empty `json` removes an element.
// `lengths` are those of the lists that it is in.

import { askForEntity, askForName } from "./dialogs.js";
import { drawAll, h, isTextBox, resetControl } from "./dom.js";
import { tell } from "./edits.js";
import { isNumber } from "./server.js";
import { button, faint, grouped, iconButton, link } from "./widgets.js";

const elementsAtOnce = 50;
const shownElements = new Map(); // for each long list that the user has extended

const inner = (part, layout, value, name, ...steps) => ({
  ...part,
  layout: part.layouts[layout],
  value,
  name,
  at: [...part.at, ...steps],
  lengths: Array.isArray(part.value) ? `${part.lengths} ${part.value.length}` : part.lengths,
});
const title = ({ owner, at }) => [owner.name, ...at].join(".");
const write = (part, json, what = `Set ${title(part)} to ${json}`) => part.owner.write(part.at, json, what);
const scalarText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

// ---- Controls ----

/** The control keeps what the user gave it until the edit is through, and a refused text until the user leaves it. */
async function commit(node, part, json) {
  [node.isDirty, node.isPending] = [false, (node.isPending || 0) + 1];
  const isAccepted = await write(part, json);
  if (--node.isPending > 0 || node.isDirty) return;
  if (!isAccepted && node === document.activeElement && isTextBox(node)) node.ariaInvalid = "true";
  else resetControl(node);
}

function textBox(part, toJson, { nudge, ...properties } = {}) {
  const value = scalarText(part.value);
  function finish(node) {
    if (!node.isDirty) return false;
    if (node.lengthsAtFocus === part.lengths) return commit(node, part, toJson(node.value));
    // The index may mean another element by now.
    tell({ error: `The list changed while you typed, so ${title(part)} was not set.` });
    node.lengthsAtFocus = part.lengths;
    resetControl(node);
    return false;
  }
  function keydown(event) {
    const node = event.target;
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Escape") resetControl(node);
    else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) finish(node);
    else if (step && nudge)
      [node.value, node.isDirty] = [nudge(node.value.trim(), step * (event.shiftKey ? 10 : 1)), true];
    else return;
    event.preventDefault();
  }
  // A box of one line would drop the breaks of a text.
  return h(/[\r\n]/.test(value) ? "textarea" : "input", {
    class: "value",
    type: "text",
    "aria-label": title(part),
    spellcheck: "false",
    autocomplete: "off",
    ...properties,
    value,
    keydown,
    focus: (event) => {
      event.target.lengthsAtFocus = part.lengths;
    },
    input: (event) => {
      event.target.isDirty = true;
    },
    blur: ({ target }) => finish(target) || target.isPending || resetControl(target),
  });
}

// Digits go through as they were typed, as 64 bits do not fit a number here. The program explains anything else.
function numberJson(typed) {
  const text = typed.trim().replace(/^\+/, "");
  if (/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text)) return text;
  if (/^-?\d+$/.test(text)) return String(BigInt(text));
  return /^-?(\d+\.\d*|\.\d+)$/.test(text) ? String(Number(text)) : JSON.stringify(text);
}

function nudge(text, step) {
  if (/^-?\d+$/.test(text)) return String(BigInt(text) + BigInt(step));
  return Number.isFinite(Number(text)) ? String(Number((Number(text) + step).toPrecision(15))) : text;
}

const checkbox = (part, checked, toJson, label = title(part)) =>
  h("input", {
    type: "checkbox",
    class: "tick",
    "aria-label": label,
    checked,
    disabled: !part.owner.write,
    change: ({ target }) => commit(target, part, toJson(target.checked)),
  });

const menu = (part, options, value, toJson, caption = String) =>
  h(
    "select",
    {
      class: "value",
      "aria-label": title(part),
      value,
      change: ({ target }) => commit(target, part, toJson(target.value)),
    },
    options.map((option) => h("option", { key: option, value: option }, caption(option))),
  );

const plain = (text, kind = "") => h("span", { class: `reading ${kind}` }, text);

// ---- Scalars ----

const number = (part) =>
  part.owner.write
    ? textBox(part, numberJson, { nudge, class: "value number", title: part.layout.kind })
    : plain(scalarText(part.value), "number");

const string = (part) => (part.owner.write ? textBox(part, JSON.stringify) : plain(part.value));

function enumeration(part) {
  const { constants } = part.layout;
  const present = scalarText(part.value);
  if (!part.owner.write) return plain(present);
  return menu(part, isNumber(part.value) ? [...constants, present] : constants, present, (name) =>
    constants.includes(name) ? JSON.stringify(name) : name,
  );
}

function flags(part) {
  const flag = (name) =>
    h(
      "label",
      { key: name },
      checkbox(
        part,
        part.value.includes(name),
        (on) => JSON.stringify([...part.value.filter((other) => other !== name), ...(on ? [name] : [])]),
        `${title(part)} ${name}`,
      ),
      name,
    );
  return h(
    "span",
    { class: "flags" },
    part.layout.constants.map(flag),
    part.value.filter(isNumber).map((bits) => faint(`+ ${scalarText(bits)}`)),
  );
}

function entity(part) {
  async function pick() {
    const path = await askForEntity(`Choose ${title(part)}`, { none: "No entity" });
    if (path !== null) write(part, JSON.stringify(path || null));
  }
  return h(
    "span",
    { class: "reference" },
    part.value === null ? faint("none") : link(part.value),
    part.owner.write && iconButton("pick", `Choose ${title(part)}`, pick),
  );
}

// ---- Values with parts ----

const isNumeric = ({ kind }) => /^[iuf]\d/.test(kind);

/** A part with its name. One that differs from the prefab's is marked, and can be reverted. */
function row(part, ...extras) {
  const revert = part.owner.reverter?.(part.at);
  return h(
    "div",
    { key: part.name, class: `field ${revert ? "overridden" : ""}` },
    h("span", { class: "label", title: revert ? `${part.name} differs from the prefab's` : part.name }, part.name),
    h("div", { class: "editor" }, editor(part)),
    extras,
    revert && part.owner.write && iconButton("undo", `Revert ${title(part)}`, revert),
  );
}

// A few numbers with short names, as of a vector, share a line.
function rows(parts) {
  const isVector =
    parts.length > 1 && parts.length <= 4 && parts.every(({ name, layout }) => name.length === 1 && isNumeric(layout));
  return h(
    "div",
    { class: isVector ? "fields vector" : "fields" },
    parts.map((part) => row(part)),
  );
}

const struct = (part) =>
  rows(part.layout.fields.map(({ name, layout }) => inner(part, layout, part.value[name], name, name)));

// The JSON of an optional is null or its value, which goes in an array of one if it could itself be null.
const isWrapped = (part, { element }) => ["optional", "entity"].includes(part.layouts[element].kind);
const contents = (part) =>
  isWrapped(part, part.layout)
    ? inner(part, part.layout.element, part.value[0], part.name, 0)
    : inner(part, part.layout.element, part.value, part.name);
const newContents = (part, layout) => (isWrapped(part, layout) ? [layout.new_element] : layout.new_element);

const optional = (part) =>
  h(
    "div",
    { class: "optional" },
    checkbox(
      part,
      part.value !== null,
      (on) => JSON.stringify(on ? newContents(part, part.layout) : null),
      `Has ${title(part)}`,
    ),
    part.value === null ? faint("none") : h("div", { class: "editor" }, editor(contents(part))),
  );

// A struct of optionals, of which one has a value.
function variant(part) {
  const { fields } = part.layout;
  const held = fields.find(({ name }) => part.value[name] !== null) ?? fields[0];
  const switched = (chosen) =>
    JSON.stringify(
      Object.fromEntries(
        fields.map(({ name, layout }) => [name, name === chosen ? newContents(part, part.layouts[layout]) : null]),
      ),
    );
  const kindOf = (chosen) => part.layouts[part.layouts[fields.find(({ name }) => name === chosen).layout].element].kind;
  const caption = (name) => `${name}: ${kindOf(name)}`;
  return h(
    "div",
    { class: "fields" },
    part.owner.write
      ? menu(
          part,
          fields.map(({ name }) => name),
          held.name,
          switched,
          caption,
        )
      : plain(caption(held.name)),
    editor(contents(inner(part, held.layout, part.value[held.name], held.name, held.name))),
  );
}

/** The first elements of a list or a map. `add` appends one. */
function collection(part, items, describe, add) {
  const key = `${part.owner.key} ${JSON.stringify(part.at)}`;
  const shown = shownElements.get(key) ?? elementsAtOnce;
  const showMore = () => {
    shownElements.set(key, shown * 2);
    drawAll();
  };
  return h(
    "div",
    { class: "fields list" },
    items.slice(0, shown).map(describe),
    h(
      "div",
      { class: "ending" },
      items.length > shown &&
        button({ class: "bare accent", click: showMore }, `${grouped(items.length - shown)} more`),
      items.length === 0 && faint("empty"),
      add && part.owner.write && iconButton("add", `Add to ${title(part)}`, add),
    ),
  );
}

const remover = (part) =>
  part.owner.write && iconButton("close", `Remove ${title(part)}`, () => write(part, "", `Remove ${title(part)}`));
const append = (part, step, value) =>
  write({ ...part, at: [...part.at, step] }, JSON.stringify(value), `Add to ${title(part)}`);
const element = (part, value, index) => inner(part, part.layout.element, value, String(index), index);

const array = (part) =>
  part.value.length <= 4
    ? rows(part.value.map((value, index) => element(part, value, index)))
    : collection(part, part.value, (value, index) => row(element(part, value, index)));

function list(part) {
  const describe = (value, index) => row(element(part, value, index), remover(element(part, value, index)));
  const add = () => append(part, "-", part.layout.new_element);
  return collection(part, part.value, describe, "new_element" in part.layout && add);
}

/** A key that the map lacks, as far as one can be found; or undefined if the user thinks again. */
async function freeKey(part) {
  const layout = part.layouts[part.layout.key];
  if (layout.kind === "entity") return (await askForEntity(`New key of ${title(part)}`)) ?? undefined;
  const taken = new Set(part.value.map(([key]) => key));
  const numbers = Array.from({ length: taken.size + 1 }, (_, index) => index);
  const candidates = isNumeric(layout) ? numbers : { bool: [false, true], enum: layout.constants }[layout.kind];
  return candidates?.find((key) => !taken.has(key)) ?? part.layout.new_key;
}

// With strings for keys it is an object, and else an array of [key, value].
function map(part) {
  const { key, element: layout, new_key: newKey, new_element: newElement } = part.layout;
  const canAdd = newElement !== undefined && newKey !== undefined;
  if (!Array.isArray(part.value)) {
    const entry = ([name, value]) =>
      row(inner(part, layout, value, name, name), remover(inner(part, layout, value, name, name)));
    async function add() {
      const name = await askForName(`New key of ${title(part)}`, "Add");
      if (name && !Object.hasOwn(part.value, name)) append(part, name, newElement);
    }
    return collection(part, Object.entries(part.value), entry, canAdd && add);
  }
  async function addPair() {
    const free = await freeKey(part);
    if (free !== undefined) append(part, "-", [free, newElement]);
  }
  const entry = (pair, index) =>
    h(
      "div",
      { class: "field entry" },
      h("div", { class: "editor" }, editor(inner(part, key, pair[0], "key", index, 0))),
      h("div", { class: "editor" }, editor(inner(part, layout, pair[1], "value", index, 1))),
      remover(element(part, pair, index)),
    );
  return collection(part, part.value, entry, canAdd && addPair);
}

const editors = {
  bool: (part) => checkbox(part, part.value, String),
  opaque: () => faint("not reflected"),
  enum: enumeration,
  string,
  entity,
  flags,
  struct,
  variant,
  optional,
  array,
  list,
  map,
};

function editor(part) {
  // What nests too deeply for JSON comes as null.
  if (part.value === null && !["entity", "optional"].includes(part.layout.kind)) return editors.opaque();
  return (editors[part.layout.kind] ?? number)(part);
}

/** The editor of a whole value, of the layout at that place in `layouts`. */
export const valueEditor = (layouts, layout, value, owner) =>
  editor({ layouts, layout: layouts[layout], value, at: [], lengths: "", name: "value", owner });
