// Sends edits one after another, asks before those that reach far, and says what came of each.

import { go, parameterValues } from "./address.js";
import { askForName, askToConfirm } from "./dialogs.js";
import { h, pane, resetControl } from "./dom.js";
import { ask, isReachable, program, refreshFeeds } from "./server.js";
import { button, counted, errorBox, faint, iconButton, typedName } from "./widgets.js";

// ---- The notice ----

const noticeMilliseconds = 15_000;
let notice = null;
let noticeTimer = null;

const drawNotice = pane(
  "notice",
  () =>
    notice &&
    h(
      "div",
      { class: `toast ${notice.error ? "failed" : ""}` },
      notice.error ? errorBox(notice) : h("span", {}, notice.text),
      notice.offers?.map(({ text, command, options }) =>
        button({ class: "bare accent", click: () => edit(command, options) }, text),
      ),
      iconButton("close", "Dismiss", () => tell(null)),
    ),
);

/** Shows a `text` for a while, or an `error` until the next notice. Either may have `offers` of commands. */
export function tell(news) {
  notice = news;
  clearTimeout(noticeTimer);
  if (news?.text) noticeTimer = setTimeout(() => tell(null), noticeMilliseconds);
  drawNotice();
}

export const tellOfSilence = () => tell({ error: "The program is not answering, so nothing was changed." });

// ---- Edits ----

const longestStepName = 200; // as it goes in an address
let lastEdit = Promise.resolve();

function outcomeText(step, { edited, deleted, instances }) {
  const counts = [
    edited !== undefined && `${counted(edited, "row")} edited`,
    deleted && `${counted(deleted, "entity", "entities")} deleted`,
    instances && `carried to ${counted(instances, "instance")}`,
  ].filter(Boolean);
  return counts.length === 0 ? step : `${step}: ${counts.join(", ")}`;
}

function refusalOf(reply) {
  if (reply.status === 401)
    return { error: "This tab's token is from an earlier run. Open the address that this run printed." };
  return reply.isLost && !reply.status ? { error: "The program did not answer. It may have made the edit." } : reply;
}

// What the program has changed since is overwritten only if the user insists. A step that cannot be taken back at all
// would bar the way to the others, so it can be skipped.
async function travel(command, { step: meant, insists = false }) {
  const next = (await ask("history"))[command]?.[0];
  const step = meant ?? next;
  const reply = await ask(
    "edit",
    { step: step?.length <= longestStepName ? step : "", careful: insists ? "" : 1 },
    command,
  );
  if (!reply.error) tell({ text: `${command === "undo" ? "Undone" : "Redone"}: ${step}` });
  else if (reply.status !== 400 || next === undefined || step !== next) tell(refusalOf(reply));
  else {
    const offers = [{ text: "Skip this step", command: `skip ${command}` }];
    if (!insists) offers.push({ text: "Overwrite", command, options: { step, insists: true } });
    const cause = reply.error.replace("the world is not in the delta's old state: ", "");
    tell({ error: `The program has made changes since this step: ${cause}`, offers });
  }
  return reply;
}

async function change(command, { step = command, at }) {
  const settings = { ...parameterValues(), instances: 1, ...(at && { at: JSON.stringify(at) }) };
  const name = step.slice(0, longestStepName).toWellFormed();
  const reply = await ask("edit", { ...settings, step: name }, command);
  const offers = [{ text: "Undo", command: "undo", options: { step: name } }];
  if (reply.error) tell(refusalOf(reply));
  else
    tell(command.startsWith("skip ") ? { text: "The step was skipped." } : { text: outcomeText(step, reply), offers });
  return reply;
}

async function send(command, options) {
  // A request would wait, and make its edit whenever the program goes on.
  if (!(await isReachable())) return tellOfSilence();
  const reply = await (command === "undo" || command === "redo" ? travel(command, options) : change(command, options));
  return reply.ok ? reply : null; // an edit that was made may still have an error, as from its save
}

/**
 * Gives the reply once the panes show its effect, or nothing if it was refused. `step` is its name in the history, and
 * `at` the part of a value that a `set` writes.
 */
export async function edit(command, options = {}) {
  lastEdit = lastEdit.then(() => send(command, options));
  const reply = await lastEdit;
  if (program.isAnswering) await refreshFeeds();
  const box = document.activeElement;
  if (box.matches(".value") && !box.isDirty && !box.isPending) resetControl(box);
  return reply;
}

export const undo = () => edit("undo");
export const redo = () => edit("redo");

function confirmDeletion({ deleted, entities, uses, pairs }) {
  const others = entities.slice(1).map(({ path }) => h("li", {}, path));
  return askToConfirm(
    `Delete ${entities[0].name}?`,
    `Delete ${counted(deleted, "entity", "entities")}`,
    deleted > 1 && [
      h("p", {}, `It takes ${counted(deleted - 1, "other entity", "other entities")} with it:`),
      h(
        "ul",
        { class: "doomed" },
        others,
        deleted > entities.length && h("li", {}, faint(`and ${counted(deleted - entities.length, "other")}`)),
      ),
    ],
    pairs > 0 && h("p", {}, `Other entities will lose ${counted(pairs, "pair")}, with any data.`),
    uses > 0 && h("p", {}, `${counted(uses, "use")} as a component, tag or relation will go too.`),
    h("p", { class: "faint" }, "You can undo this."),
  );
}

/** As `edit`, but a deletion or an edit by query first says how much it would change. */
export async function editWithConsent(command, options = {}) {
  if (!/^\s*(delete|edit)\s/.test(command)) return edit(command, options);
  if (!(await isReachable())) return tellOfSilence();
  const forecast = await ask("preview", parameterValues(), command);
  if (forecast.error) return tell(forecast);
  const isAgreed = await (forecast.deleted
    ? confirmDeletion(forecast)
    : forecast.rows === undefined ||
      askToConfirm(
        `Edit ${counted(forecast.rows, "row")}?`,
        "Apply",
        h("pre", {}, command),
        h("p", { class: "faint" }, "The rows are found again when it runs. You can undo this."),
      ));
  return isAgreed ? edit(command, options) : null;
}

/** Asks for a name, makes the entity and goes to it. Without a parent it is a root. */
export async function createEntity(parent = null) {
  const name = await askForName(parent ? `New child of ${parent.name}` : "New entity", "Create");
  if (!name) return;
  const reply = await edit(`new ${parent ? `${parent.label}.` : ""}${typedName(name)}`, { step: `Create ${name}` });
  if (reply?.made) go({ entity: reply.made });
}
