// The small parts that every pane uses.

import { go } from "./address.js";
import { h } from "./dom.js";

const icons = {
  add: "M8 3v10M3 8h10",
  arrow: "M6 4l4 4-4 4",
  clone: "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  delete: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  move: "M3.5 2.5v8H13M10 7.5l3 3-3 3",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  pick: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.3 10.3l3.2 3.2",
  play: "M5 3l8 5-8 5z",
  redo: "M10 2.5l3 3-3 3M13 5.5H7a4 4 0 000 8h2",
  refresh: "M13 2.5v3.5H9.5M13 6a5.3 5.3 0 1 0 .2 3.5",
  rename: "M2.5 13.5l.7-3.2 8-8 2.5 2.5-8 8z",
  step: "M3.5 3.5l6 4.5-6 4.5zM12.5 3.5v9",
  undo: "M6 2.5l-3 3 3 3M3 5.5h6a4 4 0 010 8H7",
};

export const icon = (name) =>
  h("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: icons[name] }));

/** One that is `off` keeps the focus, which a disabled button would lose. */
export const button = ({ off = false, click, ...properties }, ...children) =>
  h(
    "button",
    { type: "button", ...properties, "aria-disabled": off && "true", click: (event) => off || click(event) },
    children,
  );

export const iconButton = (name, label, click, properties = {}) =>
  button({ key: name, class: "bare", title: label, "aria-label": label, click, ...properties }, icon(name));

/** A link that changes some of the address. Opened in a new tab, it has only those settings. */
export function linkTo(settings, properties, ...children) {
  const given = Object.entries(settings).filter(([, value]) => value);
  const click = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(settings);
  };
  return h("a", { href: `#${new URLSearchParams(given)}`, click, ...properties }, children);
}

export const link = (path, text = path, properties = {}) =>
  linkTo({ entity: path }, { title: path, ...properties }, text);

export const queryLink = (query, text) =>
  linkTo({ view: "", query, offset: "", sort: "", descending: "", explain: "" }, { class: "more", title: query }, text);

export const faint = (...children) => h("span", { class: "faint" }, children);
export const badge = (text) => text && h("span", { class: "badge" }, text);
export const grouped = (count) => Number(count.rawJSON ?? count).toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;

export function duration(seconds) {
  const [scale, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${(seconds * scale).toFixed(seconds * scale < 10 ? 1 : 0)} ${unit}`;
}

export const errorBox = ({ error, line, column, excerpt }) =>
  h(
    "div",
    { class: "error", role: "alert" },
    line ? `Line ${line}, column ${column}: ` : "",
    error,
    excerpt && h("pre", {}, excerpt),
  );

export const emptyState = (title, ...children) =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, children));

/** A printed path as a command takes it. What is escaped already stays so. */
export const typedPath = (path) => path.replace(/\\.|[\s`*]/gs, (found) => (found.length === 2 ? found : `\\${found}`));
export const typedName = (name) => `\`${name.replace(/[`\\]/g, "\\$&")}\``;
export const typedId = (path, target) => (target ? `(${typedPath(path)}, ${typedPath(target)})` : typedPath(path));

export const isType = (kind) => kind !== undefined && kind !== "prefab" && kind !== "disabled";
