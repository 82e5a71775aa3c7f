// Search by name. Its matches take the tree's place while there is text in the box.

import { go, setting, whenAddressChanges } from "./address.js";
import { byId, drawAll, h, pane } from "./dom.js";
import { ask, Feed } from "./server.js";
import { isTreeShown, showTree } from "./status.js";
import { moveByArrows } from "./tree.js";
import { badge, counted, errorBox, link } from "./widgets.js";

const box = byId("search");
let reply = null;
let searching = null;

const feed = new Feed({
  period: 2000,
  isShown: () => box.value !== "" && isTreeShown(),
  request: () => ask("search", { text: box.value.trim() }),
  receive(next) {
    reply = next;
    draw();
  },
});

const match = ({ path, name, kind }) =>
  h(
    "li",
    { key: path },
    link(
      path,
      [
        h("span", { class: `name ${kind ?? ""}` }, name),
        badge(kind),
        path !== name && h("span", { class: "where faint" }, path),
      ],
      { "aria-current": path === setting("entity") && "true" },
    ),
  );

const draw = pane(
  "found",
  () =>
    reply &&
    (reply.error
      ? errorBox(reply)
      : [
          h(
            "p",
            { class: "faint" },
            reply.count > reply.found.length && `The first ${reply.found.length} of `,
            counted(reply.count, "match", "matches"),
          ),
          h("ul", { class: "rows" }, reply.found.map(match)),
        ]),
);

function search() {
  byId("tree").hidden = box.value !== "";
  byId("found").hidden = box.value === "";
  byId("found").scrollTop = 0;
  if (box.value !== "") {
    searching = feed.load();
    return;
  }
  feed.cancel();
  reply = null;
  drawAll();
}

box.addEventListener("input", search);
box.addEventListener("keydown", async (event) => {
  if (event.key === "ArrowDown") {
    event.preventDefault();
    byId(box.value ? "found" : "tree")
      .querySelector("a")
      ?.focus();
  } else if (event.key === "Enter") {
    await searching;
    if (reply?.found?.length) go({ entity: reply.found[0].path });
  }
});
byId("found").addEventListener("keydown", moveByArrows);
whenAddressChanges(draw);

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, textarea, dialog")) return;
  event.preventDefault();
  showTree();
  box.select();
});
