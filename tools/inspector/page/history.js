// The list of steps, and the buttons that move along it.

import { drawAll, h, isTextBox, pane } from "./dom.js";
import { redo, undo } from "./edits.js";
import { ask, Feed, program } from "./server.js";
import { button, emptyState, iconButton } from "./widgets.js";

const mostListed = 100; // by the server, on each side
let steps = { undo: [], redo: [] };

new Feed({
  period: 2000,
  isShown: () => program.mayEdit,
  request: () => ask("history"),
  receive(reply) {
    const isNews = String([reply.undo, null, reply.redo]) !== String([steps.undo, null, steps.redo]);
    if (reply.error || !isNews) return;
    steps = reply;
    drawAll();
  },
});

export const travelButtons = () => [
  iconButton("undo", `Undo ${steps.undo[0] ?? ""}`, undo, { id: "undo", off: steps.undo.length === 0 }),
  iconButton("redo", `Redo ${steps.redo[0] ?? ""}`, redo, { id: "redo", off: steps.redo.length === 0 }),
];

// A step at a time, so that no request is larger than one edit was. It stops at the first that is refused.
async function travel(distance) {
  for (let left = Math.abs(distance); left > 0; --left) {
    if (!(await (distance < 0 ? undo() : redo()))) return;
  }
}

pane("history-pane", () => {
  if (steps.undo.length + steps.redo.length === 0) {
    return emptyState("No edits yet", "Each edit is listed here. Undoing one leaves what the program has done since.");
  }
  const start = steps.undo.length < mostListed ? "Before the first edit" : "Earlier edits";
  const names = [start, ...steps.undo.toReversed(), ...steps.redo];
  const present = steps.undo.length;
  const item = (name, index) =>
    h(
      "li",
      { key: index, class: index > present ? "undone" : "done" },
      button(
        {
          class: "bare",
          "aria-current": index === present && "step",
          title: name,
          click: () => travel(index - present),
        },
        h("span", {}, name),
      ),
    );
  return h("ol", { class: "steps", "aria-label": "Steps, the newest first" }, names.map(item).reverse());
});

addEventListener("keydown", (event) => {
  const isTyping = isTextBox(event.target) && (event.target.isDirty || !event.target.matches(".value"));
  const key = event.key?.toLowerCase();
  if (!program.mayEdit || isTyping || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) redo();
  else undo();
});
