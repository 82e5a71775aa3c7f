// The head of the page: whether the program answers, whether this tab may edit, and which view is shown.

import { go, setting, token, whenAddressChanges } from "./address.js";
import { byId, drawAll, h, pane } from "./dom.js";
import { travelButtons } from "./history.js";
import { ask, program, refreshFeeds } from "./server.js";
import { badge, counted, iconButton, linkTo } from "./widgets.js";

// ---- The pulse ----

// A program that is stopped leaves its connections open and silent, so the page goes by the age of its request.
const pulseMilliseconds = 1000;
const patienceMilliseconds = 2500;
const restartListeners = [];
let askedAt = null;
let answeredAt = new Date();
let tokenAsked = null;

export const whenRestarted = (listener) => restartListeners.push(listener);

function setAnswering(isAnswering) {
  if (isAnswering === program.isAnswering) return;
  program.isAnswering = isAnswering;
  document.body.classList.toggle("stale", !isAnswering);
  if (isAnswering) refreshFeeds();
  drawAll();
}

function receive(summary) {
  const last = program.summary;
  const mayEdit = summary.editable && summary.has_token;
  const isNews = !last || mayEdit !== program.mayEdit;
  Object.assign(program, { summary, mayEdit });
  answeredAt = new Date();
  byId("edit-form").hidden = !mayEdit;
  if (last && last.run !== summary.run) for (const listener of restartListeners) listener();
  setAnswering(true);
  if (isNews) drawAll();
  else for (const draw of [drawHeader, drawBanner, drawTabs]) draw();
}

async function takePulse() {
  if (askedAt !== null) return;
  [askedAt, tokenAsked] = [performance.now(), token()];
  const summary = await ask("world");
  askedAt = null;
  if (summary.error) setAnswering(false);
  else receive(summary);
}

export function startPulse() {
  takePulse();
  setInterval(() => document.hidden || takePulse(), pulseMilliseconds);
  setInterval(() => askedAt !== null && performance.now() - askedAt > patienceMilliseconds && setAnswering(false), 250);
  whenAddressChanges(() => token() === tokenAsked || takePulse());
}

// ---- The header ----

function stateOfProgram() {
  if (!program.isAnswering) return ["stopped", "Not answering"];
  if (!program.summary) return ["idle", "Connecting"];
  return program.summary.paused ? ["paused", "Paused"] : ["running", "Connected"];
}

function setLive(event) {
  program.isLive = event.target.checked;
  drawHeader();
}

const drawHeader = pane("header", () => {
  const [state, words] = stateOfProgram();
  const stats = program.summary?.stats;
  return [
    h("h1", {}, "kith"),
    h(
      "span",
      { id: "status" },
      h("span", { class: `state ${state}` }, words),
      stats &&
        h(
          "span",
          { class: "counts faint" },
          `${counted(stats.entities, "entity", "entities")} · ${counted(stats.pairs, "pair")}`,
        ),
      stats && badge(program.mayEdit ? "editable" : "read-only"),
    ),
    program.mayEdit && travelButtons(),
    h(
      "label",
      { class: "switch", title: "Keep the values fresh" },
      h("input", { id: "live", type: "checkbox", checked: program.isLive, change: setLive }),
      "Live",
    ),
    iconButton("refresh", "Refresh", refreshFeeds, { id: "refresh" }),
  ];
});

const drawBanner = pane("banner", () => {
  if (!program.isAnswering) {
    return h(
      "p",
      {},
      h("strong", {}, "The program is not answering. "),
      "It may be at a breakpoint, or have ended. ",
      `What you see is from ${answeredAt.toLocaleTimeString()}, and will catch up by itself.`,
    );
  }
  const warning = program.summary?.warning;
  if (warning) return h("p", {}, h("strong", {}, "Warning: "), warning);
  if (!program.summary?.editable || program.mayEdit || token() !== tokenAsked) return null;
  return h(
    "p",
    {},
    h("strong", {}, token() ? "The program has been restarted. " : "This tab is read-only. "),
    "To edit, open the address that it printed, which holds this run's token.",
  );
});

// ---- Views ----

const narrow = matchMedia("(max-width: 900px)");

// The tree is a view only where there is no room for it at the side.
const views = () =>
  [
    narrow.matches && ["tree", "Entities"],
    ["query", "Query"],
    program.summary && "paused" in program.summary && ["systems", "Systems"],
    ["memory", "Memory"],
    program.mayEdit && ["history", "History"],
  ].filter(Boolean);

export const shownView = () => views().find(([name]) => name === setting("view"))?.[0] ?? "query";
export const isTreeShown = () => !narrow.matches || shownView() === "tree";
export const showTree = () => isTreeShown() || go({ view: "tree" });

const drawTabs = pane(
  "tabs",
  () =>
    views().map(([name, title]) =>
      linkTo(
        { view: name === "query" ? "" : name },
        { id: `${name}-tab`, "aria-current": name === shownView() && "page" },
        title,
      ),
    ),
  () => {
    document.body.dataset.view = shownView();
  },
);

whenAddressChanges(drawTabs);
narrow.addEventListener("change", drawTabs);
