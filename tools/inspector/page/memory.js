// Where the world's memory goes: by component, by relation, by index, and the rest.

import { h, pane } from "./dom.js";
import { ask, Feed } from "./server.js";
import { shownView } from "./status.js";
import { errorBox, faint, grouped, link } from "./widgets.js";

let memory = null;

new Feed({
  period: 1000,
  isShown: () => shownView() === "memory",
  request: () => ask("memory"),
  receive(reply) {
    memory = reply;
    draw();
  },
});

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${["KiB", "MiB", "GiB"][power - 1]}`;
}

// Each table has a scale of its own.
function table(title, countTitle, items) {
  const largest = items.reduce((most, { reserved }) => Math.max(most, reserved), 1);
  const row = ({ name, count, used, reserved }) =>
    h(
      "tr",
      { key: name },
      h("td", {}, count === undefined ? name : link(name)),
      h(
        "td",
        { class: "share" },
        h("div", { class: "bar", style: { "--used": used / largest, "--reserved": reserved / largest } }),
      ),
      h("td", { class: "number" }, count !== undefined && grouped(count)),
      [used, reserved].map((bytes) => h("td", { class: "number", title: `${grouped(bytes)} bytes` }, size(bytes))),
    );
  return (
    items.length > 0 &&
    h(
      "table",
      { key: title, class: "memory" },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("th", {}, title),
          h("th", { class: "share" }),
          [countTitle, "Used", "Reserved"].map((text) => h("th", { class: "number" }, text)),
        ),
      ),
      h("tbody", {}, items.map(row)),
    )
  );
}

const draw = pane("memory-pane", () => {
  if (!memory || memory.error) return memory && errorBox(memory);
  const { used, reserved, components, relations, indexes, other } = memory;
  return [
    h(
      "div",
      { class: "toolbar" },
      h("span", { class: "summary" }, `${size(used)} used`, faint(` of ${size(reserved)} reserved`)),
    ),
    table("Component", "Entities", components),
    table("Relation", "Pairs", relations),
    table("Index", "", indexes),
    table("The rest", "", other),
  ];
});
