// The line for commands at the foot of the page.

import { offerCompletion } from "./completion.js";
import { byId } from "./dom.js";
import { editWithConsent } from "./edits.js";

const box = byId("edit");
const typed = [];
let recalled = 0;

offerCompletion(box, { command: 1 });

box.addEventListener("keydown", (event) => {
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!move) return;
  event.preventDefault();
  recalled = Math.max(0, Math.min(typed.length, recalled + move));
  box.value = typed[recalled] ?? "";
});

// The box is free for the next command at once. A refused one comes back only if nothing has been typed since.
byId("edit-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const command = box.value.trim();
  if (!command) return;
  const count = (recalled = typed.push(command));
  box.value = "";
  if (!(await editWithConsent(command)) && !box.value && typed.length === count) box.value = command;
});
