// The inspector's page. Names and values only ever become text nodes and attributes, never markup.

const rowsPerPage = 50;
const childrenPerPage = 200;
const byId = (id) => document.getElementById(id);

// ---- The address holds the query, its parameters and the chosen entity, so that links and Back work ----

const state = () => new URLSearchParams(location.hash.slice(1));

function address(changes) {
  const next = state();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return `#${next}`;
}

function takeToken() {
  if (!state().has("token")) return;
  sessionStorage.setItem("token", state().get("token"));
  history.replaceState(null, "", address({ token: "" }));
}

// ---- The server ----

// A 64-bit integer keeps its digits, in browsers that give a reviver the source.
const exactly = (_key, value, context) =>
  typeof value === "number" && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value;

/** Gives the reply, or an object with an `error`. */
async function api(route, parameters = {}, body = undefined) {
  const headers = route === "edit" ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
  try {
    const method = body === undefined ? "GET" : "POST";
    const response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, { method, headers, body });
    return JSON.parse(await response.text(), exactly);
  } catch {
    return { error: "the program does not answer" };
  }
}

// ---- Elements ----

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const faint = (text) => html("span", { class: "faint" }, text);
const link = (path, text = path, attributes = {}) =>
  html("a", { href: address({ entity: path }), title: path, ...attributes }, text);
const row = (tag, ...cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

const errorBox = ({ error, line, column, excerpt }) =>
  html("div", { class: "error", role: "alert" }, line && `Line ${line}, column ${column}: `, error,
    excerpt && html("pre", {}, excerpt));

function valueText(value) {
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (value === null || typeof value !== "object" || JSON.isRawJSON?.(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([name, part]) => `${name}: ${valueText(part)}`).join(", ")}}`;
}

const valueOf = (holder) => "value" in holder && html("code", {}, valueText(holder.value));

/** Makes a function that redraws a pane. A slow reply never overwrites a later one, and an equal one changes nothing. */
function pane(id, contents) {
  let latest = 0;
  return async () => {
    const turn = ++latest;
    const next = html("div", {}, await contents());
    if (turn === latest && !next.isEqualNode(byId(id).firstChild)) byId(id).replaceChildren(next);
  };
}

// ---- The tree ----

const listed = new Map([["", childrenPerPage]]);  // for each open path, how many of its children to list

function setListed(path, count) {
  count ? listed.set(path, count) : listed.delete(path);
  drawTree();
}

async function treeItem({ path, name, children }) {
  const open = children > 0 && listed.has(path);
  const toggle = () => setListed(path, listed.has(path) ? 0 : childrenPerPage);
  const twist = children === 0 ? html("span", { class: "twist" }) : html("button",
    { class: "twist", "aria-expanded": String(open), "aria-label": `Children of ${path}`, click: toggle },
    open ? "▾" : "▸");
  return html("li", {}, twist, link(path, name, { "aria-current": path === state().get("entity") }),
    children > 0 && faint(` ${children}`), open && await treeList(path));
}

async function treeList(path) {
  const children = [];
  let count = 0;
  for (let offset = 0; offset < listed.get(path); offset += childrenPerPage) {
    const reply = await api("children", { path, offset, limit: childrenPerPage });
    if (reply.error) return errorBox(reply);
    children.push(...reply.children);
    count = reply.count;
  }
  const more = () => setListed(path, listed.get(path) + childrenPerPage);
  return html("ul", {}, await Promise.all(children.map(treeItem)), count > children.length &&
    html("li", {}, html("button", { class: "more", click: more }, `${count - children.length} more`)));
}

/** Opens the ancestors of a path: its parts before each dot that is not escaped. */
function reveal(path) {
  for (const match of path.matchAll(/\\.|\./gs)) {
    const ancestor = path.slice(0, match.index);
    if (match[0] === "." && !listed.has(ancestor)) listed.set(ancestor, childrenPerPage);
  }
}

const drawTree = pane("tree", () => treeList(""));

// ---- The query ----

const firstRow = () => Number(state().get("offset")) || 0;

function pager(count, shown) {
  const turn = (pages) => () => location.assign(address({ offset: Math.max(0, firstRow() + pages * rowsPerPage) }));
  const whole = shown === count;
  return html("div", { class: "pager" },
    faint(`${whole || !shown ? "" : `${firstRow() + 1}–${firstRow() + shown} of `}${counted(count, "row")}`),
    !whole && [
      html("button", { id: "previous", disabled: firstRow() === 0, click: turn(-1) }, "Previous"),
      html("button", { id: "next", disabled: firstRow() + shown >= count, click: turn(1) }, "Next"),
    ]);
}

const foundField = (field, vars) => html("div", {}, faint(field.id),
  field.source !== vars.this && [faint(" on "), link(field.source)], " ", valueOf(field));

function cellTable({ columns, entity_columns: entityColumns, rows }) {
  const cell = (value, index) => value === null ? faint("null")
    : entityColumns.includes(columns[index]) ? link(value) : html("code", {}, valueText(value));
  return html("table", {}, html("thead", {}, row("th", ...columns)),
    html("tbody", {}, rows.map(({ cells }) => row("td", ...cells.map(cell)))));
}

function matchTable({ variables, rows }) {
  const last = (found) => found.fields.map((field) => foundField(field, found.vars));
  const bound = ({ vars }) => variables.map((name) => Object.hasOwn(vars, name) && link(vars[name]));
  return html("table", {},
    html("thead", {}, row("th", ...variables.map((name) => `$${name}`), "found")),
    html("tbody", {}, rows.map((found) => row("td", ...bound(found), last(found)))));
}

const givenParameters = () => Object.fromEntries([...state()].filter(([key]) => key.startsWith("@")));
const parameterInputs = () => [...byId("parameters").querySelectorAll("input")];

/** Offers a box for each parameter. Boxes that are there already stay, as one may be half typed. */
function askFor(names) {
  const keys = names.map((name) => `@${name}`);
  if (String(keys) === String(parameterInputs().map((input) => input.name))) return;
  byId("parameters").replaceChildren(...keys.map((name) => html("label", {}, name,
    html("input", { name, value: state().get(name) ?? "", placeholder: '12.5 or "text"', spellcheck: "false" }))));
}

const drawResults = pane("results", async () => {
  const query = state().get("query");
  const reply = query ? await api("query", { offset: firstRow(), limit: rowsPerPage, ...givenParameters() }, query) : {};
  if (query === state().get("query")) askFor(reply.parameters ?? []);
  if (!query) return null;
  if (reply.error) return errorBox(reply);
  return [
    reply.warnings.map((warning) => html("div", { class: "warning" }, warning)),
    pager(reply.count, reply.rows.length),
    reply.rows.length > 0 && (reply.columns ? cellTable(reply) : matchTable(reply)),
  ];
});

// ---- The entity ----

const section = (title, rows) => rows.length > 0 && [html("h3", {}, title), html("table", {}, rows)];

const relationRows = (groups) => groups.map(({ relation, count, entities }) => row("td",
  link(relation.path, relation.name),
  [entities.map((other) => html("div", {}, link(other.path), " ", valueOf(other))),
    count > entities.length && faint(`and ${count - entities.length} more`)]));

/** At most `most` neighbours, taken from each relation in turn so that a large one hides no other. */
function someNeighbours(groups, most) {
  const all = groups.flatMap(({ relation, entities }, group) =>
    entities.map((other, rank) => ({ ...other, relation, group, rank })));
  return all.sort((a, b) => a.rank - b.rank).slice(0, most).sort((a, b) => a.group - b.group);
}

/** Sources on the left and targets on the right, so that every arrow points right. */
function picture(entity) {
  const [width, boxWidth, rowHeight, mostInColumn] = [460, 100, 30, 10];
  const [sources, targets] = [entity.sources, entity.targets].map((groups) => someNeighbours(groups, mostInColumn));
  const height = rowHeight * Math.max(sources.length, targets.length) + 8;
  if (sources.length + targets.length === 0) return null;

  const clip = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
  const box = ({ path, name }, x, y, attributes) => svg("a", { href: address({ entity: path }), ...attributes },
    svg("title", {}, path), svg("rect", { x: x - boxWidth / 2, y: y - 11, width: boxWidth, height: 22, rx: 5 }),
    svg("text", { x, y }, clip(name, 14)));
  const column = (neighbours, side) => neighbours.map((other, index) => {
    const y = height / 2 + (index - (neighbours.length - 1) / 2) * rowHeight;
    const [near, bend, far] = [boxWidth / 2, boxWidth / 2 + 22, width / 2 - boxWidth - 1].map((x) => width / 2 + side * x);
    const tip = side > 0 ? `${far} ${y}` : `${near} ${height / 2}`;
    const hub = near - (side > 0 ? 0 : 6);
    const curve = `M${near} ${height / 2} H${hub} C${bend} ${height / 2} ${hub} ${y} ${bend} ${y} H${far}`;
    return [svg("path", { d: `${curve} M${tip} m-5 -3 l5 3 l-5 3` }),
      svg("text", { class: "relation", x: (bend + far) / 2, y: y - 7 }, clip(other.relation.name, 10)),
      box(other, far + side * boxWidth / 2, y, {})];
  });
  return [html("h3", {}, "Neighbours"), svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-label": "Neighbours" },
    column(sources, -1), column(targets, 1), box(entity, width / 2, height / 2, { class: "centre" }))];
}

const drawEntity = pane("entity", async () => {
  const path = state().get("entity");
  if (!path) return faint("Choose an entity in the tree or in a query's rows.");
  const entity = await api("entity", { path });
  if (entity.error) return errorBox(entity);
  return [
    html("h2", {}, entity.path),
    entity.type_text && html("code", { class: "faint" }, entity.type_text),
    picture(entity),
    section("Components and tags", entity.components.map((component) =>
      row("td", link(component.path), [valueOf(component), component.enabled === false && faint(" off")]))),
    section("Points at", relationRows(entity.targets)),
    section("Pointed at by", relationRows(entity.sources)),
  ];
});

// ---- The whole ----

const drawStatus = pane("status", async () => {
  const { error, editable, stats } = await api("world");
  if (error) return error;
  const mayEdit = editable && sessionStorage.getItem("token") !== null;
  byId("edit-form").hidden = !mayEdit;
  const access = mayEdit ? "editable" : editable ? "read-only without the token" : "read-only";
  return `${counted(stats.entities, "entity", "entities")} · ${counted(stats.pairs, "pair")} · ${access}`;
});

/** Each button's tooltip lists the steps that it would take, the next one first. */
async function drawHistory() {
  const reply = await api("history");
  for (const verb of ["undo", "redo"]) {
    const steps = reply[verb] ?? [];
    byId(verb).disabled = steps.length === 0;
    byId(verb).title = steps.slice(0, 10).join("\n");
  }
}

const drawAll = () => Promise.all([drawStatus(), drawHistory(), drawTree(), drawResults(), drawEntity()]);

let queryInAddress = "";
let parametersInAddress = {};

function followAddress() {
  takeToken();
  // Choosing an entity must not wipe a query that is half typed.
  const query = state().get("query") ?? "";
  if (query !== queryInAddress) byId("query").value = queryInAddress = query;
  for (const input of parameterInputs()) {
    const value = state().get(input.name) ?? "";
    if (value !== (parametersInAddress[input.name] ?? "")) input.value = value;
  }
  parametersInAddress = givenParameters();
  reveal(state().get("entity") ?? "");
  drawAll();
}

/** Gives whether the command was accepted. */
async function edit(command) {
  const reply = await api("edit", givenParameters(), command);
  byId("edit-outcome").replaceChildren(
    reply.error ? errorBox(reply) : "edited" in reply ? faint(`${counted(reply.edited, "row")} edited`) : "");
  drawAll();
  return !reply.error;
}

async function keepLive() {
  if (byId("live").checked && !document.hidden) await drawAll();
  setTimeout(keepLive, 500);
}

byId("query-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const parameters = Object.fromEntries(parameterInputs().map(({ name, value }) => [name, value.trim()]));
  history.pushState(null, "", address({ query: byId("query").value.trimEnd(), offset: 0, ...parameters }));
  followAddress();
});
byId("query").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("query-form").requestSubmit();
});
byId("edit-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await edit(byId("edit").value)) byId("edit").value = "";
});
for (const verb of ["undo", "redo"]) byId(verb).addEventListener("click", () => edit(verb));
byId("refresh").addEventListener("click", drawAll);
addEventListener("hashchange", followAddress);
followAddress();
keepLive();
