// The query box, and its answer as a table or a plan.

import { go, parameterValues, setting, whenAddressChanges } from "./address.js";
import { offerCompletion } from "./completion.js";
import { byId, h, pane, render } from "./dom.js";
import { editWithConsent, tell } from "./edits.js";
import { ask, Feed, isNumber, program } from "./server.js";
import { shownView } from "./status.js";
import { button, counted, duration, emptyState, errorBox, faint, grouped, link, queryLink } from "./widgets.js";

const rowsPerPage = 50;
const box = byId("query");

let asked = {}; // the text and parameters, and the page and order, that `reply` is or will be for
let reply = null;
let isWaiting = false;
let isRepeated = true;
const widths = new Map(); // of each column, in letters

const firstRow = () => Number(setting("offset")) || 0;
const tableSettings = () => ({ ...parameterValues(), sort: setting("sort"), descending: setting("descending") });

// A query that failed as it was typed runs again only when the user asks.
const feed = new Feed({
  period: 400,
  mayLag: true,
  isShown: () => setting("query") !== "" && shownView() === "query" && isRepeated,
  request: () =>
    setting("explain")
      ? ask("explain", parameterValues(), setting("query"))
      : ask("table", { ...tableSettings(), offset: firstRow(), limit: rowsPerPage }, setting("query")),
  receive(next) {
    isRepeated = !(next.error && isWaiting);
    [reply, isWaiting] = [{ ...next, first: firstRow() }, false];
    offerParameters(next.parameters ?? []);
    if (next.rows) widen(next);
    draw();
  },
});

// ---- The form ----

const parameterBoxes = () => [...byId("parameters").querySelectorAll("input")];

// The boxes are the user's: they get a value only when they are new, or the address changes it.
function offerParameters(names) {
  const old = new Set(parameterBoxes());
  render(
    byId("parameters"),
    names.map((name) =>
      h(
        "label",
        { key: name },
        `@${name}`,
        h("input", { name: `@${name}`, placeholder: '12.5 or "text"', spellcheck: "false", autocomplete: "off" }),
      ),
    ),
  );
  for (const input of parameterBoxes()) if (!old.has(input)) input.value = setting(input.name);
}

function follow() {
  const [text, parameters] = [setting("query"), JSON.stringify(parameterValues())];
  const now = {
    text,
    parameters,
    explain: setting("explain"),
    part: ["offset", "sort", "descending"].map(setting).join("\n"),
  };
  if (JSON.stringify(now) === JSON.stringify(asked)) return;
  if (text !== asked.text) {
    box.value = text;
    widths.clear();
  }
  if (parameters !== asked.parameters) for (const input of parameterBoxes()) input.value = setting(input.name);
  // Another page of the same rows may keep the old one in view, but another query may not.
  if (text !== asked.text || parameters !== asked.parameters) reply = null;
  asked = now;
  run();
}

function run() {
  [isWaiting, isRepeated] = [asked.text !== "", true];
  if (isWaiting) feed.load();
  else feed.cancel();
  if (!isWaiting) offerParameters([]);
  draw();
  byId("results").querySelector(".scrolls")?.scrollTo({ top: 0 });
}

offerCompletion(box);
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("query-form").requestSubmit();
});
byId("query-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const query = box.value.trimEnd();
  const parameters = Object.fromEntries(parameterBoxes().map(({ name, value }) => [name, value.trim()]));
  const last = asked;
  go({ query, ...parameters, ...(query !== asked.text && { offset: "", sort: "", descending: "" }) });
  if (asked === last) run();
});
whenAddressChanges(follow);

// ---- The table ----

function sortBy(heading) {
  const [isSorted, isDescending] = [setting("sort") === heading, setting("descending") !== ""];
  go({ offset: "", sort: isSorted && isDescending ? "" : heading, descending: isSorted && !isDescending ? "1" : "" });
}

function cell(value) {
  if (value === null) return h("td", {});
  if (isNumber(value)) return h("td", { class: "number" }, JSON.stringify(value));
  if (typeof value === "string") return h("td", { title: value }, value);
  return h("td", {}, link(value.path, value.path, { "aria-current": value.path === setting("entity") && "true" }));
}

// A row is known by the entities that it starts with, so it keeps its elements as its values change and as it moves.
function rowKey(cells) {
  const end = cells.findIndex((value) => !value?.path);
  return cells
    .slice(0, end < 0 ? undefined : end)
    .map(({ path }) => path)
    .join("\n");
}

// A column grows to its longest cell, up to a limit, and never shrinks. So live values do not make it shake.
function widen({ columns, rows }) {
  const longest = 26;
  const length = (value) =>
    value === null ? 0 : (value.path ?? (isNumber(value) ? JSON.stringify(value) : value)).length;
  columns.forEach((heading, index) =>
    widths.set(
      heading,
      Math.min(
        longest,
        Math.max(widths.get(heading) ?? 5, heading.length, ...rows.map((cells) => length(cells[index]))),
      ),
    ),
  );
}

function table({ columns, rows, count }) {
  if (columns.length === 0) return emptyState(String(count > 0));
  if (rows.length === 0) return null;
  const order = setting("descending") ? "descending" : "ascending";
  const heading = (text, index) =>
    h(
      "th",
      {
        class: rows.some((cells) => isNumber(cells[index])) ? "number" : "text",
        style: { "--letters": widths.get(text) },
        "aria-sort": text === setting("sort") && order,
      },
      button({ class: "bare", title: `Sort by ${text}`, click: () => sortBy(text) }, h("span", {}, text)),
    );
  return h(
    "table",
    { class: "grid" },
    h("thead", {}, h("tr", {}, columns.map(heading))),
    h(
      "tbody",
      {},
      rows.map((cells) => h("tr", { key: rowKey(cells) }, cells.map(cell))),
    ),
  );
}

function plan({ steps, hints }) {
  const row = ({ step, depth, estimated, actual }) =>
    h(
      "tr",
      {},
      h("td", { class: "step", style: { "--depth": depth } }, step),
      [estimated, actual].map((rows) => h("td", { class: "number" }, grouped(rows))),
    );
  return [
    h(
      "table",
      { class: "plan" },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("th", {}, "Step"),
          ["Estimated", "Actual"].map((text) => h("th", { class: "number" }, text)),
        ),
      ),
      h("tbody", {}, steps.map(row)),
    ),
    hints.map((hint) => h("div", { class: "warning" }, hint)),
  ];
}

// ---- What goes with it ----

async function download() {
  const { file, ...refusal } = await ask("csv", tableSettings(), setting("query"));
  if (!file) return tell(refusal);
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: "query.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function applyEdit() {
  if ((await editWithConsent(`edit ${setting("query")}`)) && feed.isSlow) run();
}

function summary({ count, rows, first, seconds }) {
  const part =
    rows?.length > 0 && rows.length < count ? `${grouped(first + 1)}–${grouped(first + rows.length)} of ` : "";
  return h(
    "span",
    { class: "summary" },
    h("span", {}, part + counted(count, "row")),
    feed.isSlow && faint(` · took ${duration(seconds)}, so it is seldom refreshed`),
  );
}

function toolbar({ count, rows }) {
  const isExplained = setting("explain") !== "";
  const turn = (pages) => () => go({ offset: Math.max(0, firstRow() + pages * rowsPerPage) });
  return h(
    "div",
    { class: "toolbar" },
    summary(reply),
    rows &&
      (count > rowsPerPage || firstRow() > 0) && [
        button({ id: "previous", off: firstRow() === 0, click: turn(-1) }, "Previous"),
        button({ id: "next", off: firstRow() + rowsPerPage >= count, click: turn(1) }, "Next"),
      ],
    button(
      { id: "explain", "aria-pressed": String(isExplained), click: () => go({ explain: isExplained ? "" : "1" }) },
      "Explain",
    ),
    button({ id: "csv", title: "Download all rows", click: download }, "CSV"),
  );
}

const editOffer = ({ count }) =>
  h(
    "div",
    { class: "offer" },
    h("span", {}, `This edit would change ${counted(count, "row")}. Nothing has been changed yet.`),
    program.mayEdit && button({ id: "apply", class: "primary", off: count === 0, click: applyEdit }, "Apply…"),
  );

const examples = [
  ["(ChildOf, $parent) |> count by $parent", "How many children has each parent?"],
  ["$id |> count as entities by $id |> sort entities desc", "Which components and tags are most used?"],
  ["$relation($this, $target) |> count as pairs by $relation", "Which relations are there?"],
];

const draw = pane("results", () => {
  if (!setting("query")) {
    return emptyState(
      "Ask the world a question",
      examples.map(([query, question]) => queryLink(query, question)),
    );
  }
  if (!reply) return h("p", { class: "running faint" }, "Running…");
  if (reply.error) return errorBox(reply);
  return [
    reply.warnings?.map((warning) => h("div", { class: "warning" }, warning)),
    reply.edits && editOffer(reply),
    toolbar(reply),
    h("div", { class: "scrolls", "aria-busy": isWaiting && "true" }, reply.steps ? plan(reply) : table(reply)),
  ];
});
