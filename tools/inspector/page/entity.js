// The chosen entity: what it has, what it inherits, and its relations in both directions.

import * as actions from "./actions.js";
import { go, setting, whenAddressChanges } from "./address.js";
import { byId, h, pane, resetControl } from "./dom.js";
import { createEntity } from "./edits.js";
import { neighbours } from "./neighbours.js";
import { ask, Feed, program } from "./server.js";
import { whenRestarted } from "./status.js";
import { reveal } from "./tree.js";
import { valueEditor } from "./values.js";
import {
  badge,
  button,
  counted,
  emptyState,
  errorBox,
  faint,
  grouped,
  icon,
  iconButton,
  link,
  queryLink,
} from "./widgets.js";

let path = ""; // as in the address
let label = null; // once it is known, the pane follows the entity through renames and moves
let entity = null;
let refusal = null;
let scrolledFor = null;

// Once the entity is gone, another may take its path.
async function request() {
  const reply = await ask("entity", {}, label ?? path);
  return label && reply.status === 404 ? ask("entity", {}, path) : reply;
}

const feed = new Feed({
  period: 200,
  isShown: () => path !== "",
  request,
  receive(reply) {
    refusal = reply.error ? reply : null;
    if (refusal && !label) entity = null;
    if (!refusal) accept(reply);
    draw();
  },
});

function accept(reply) {
  const isElsewhere = reply.label !== label || reply.path !== path;
  ({ label, path } = entity = reply);
  if (!isElsewhere) return;
  go({ entity: path }, { replace: true });
  reveal(entity);
}

whenAddressChanges(() => {
  if (setting("entity") === path) return;
  [path, label, refusal] = [setting("entity"), null, null];
  if (path) return void feed.load();
  feed.cancel();
  entity = null;
  draw();
});
whenRestarted(() => {
  label = null;
});

// ---- Values ----

const mayEdit = () => program.mayEdit && !refusal;

const overridesOf = ({ path: idPath, target }) =>
  entity.overrides?.filter((found) => found.path === idPath && found.target?.path === target?.path) ?? [];

function value(holder, id, { layout, value: contents, too_large: isTooLarge }) {
  if (isTooLarge) return faint("too large to show within a frame");
  const fields = holder === entity ? overridesOf(id).map(({ field }) => field) : [];
  const reverter = (at) => fields.includes(at.join(".")) && (() => actions.revert(holder, id, at.join(".")));
  return (
    contents !== undefined &&
    valueEditor(entity.layouts, layout, contents, {
      name: actions.idName(id),
      key: `${holder.path} ${id.path} ${id.target?.path}`,
      write: mayEdit() && ((at, json, what) => actions.setPart(holder, id, at, json, what)),
      reverter,
    })
  );
}

const removeButton = (holder, id) =>
  mayEdit() &&
  iconButton("close", `Remove ${actions.idName(id)} from ${holder.name}`, () => actions.remove(holder, id));

/** The mark of an id that is not as on the prefab, and the button that makes it so again. */
function override(id) {
  const found = overridesOf(id);
  const isChanged = found.some(({ kind }) => kind === "value" || kind === "toggled");
  if (found.length === 0) return null;
  // Removing is all there is to reverting an addition.
  if (!isChanged && found[0].kind === "added")
    return h("span", { class: "badge", title: `Not from ${found[0].original.path}` }, "added");
  return [
    h(
      "span",
      { class: "badge override", title: `Differs from ${found[0].original.path}` },
      isChanged ? "override" : "removed",
    ),
    mayEdit() && iconButton("undo", `Revert ${actions.idName(id)}`, () => actions.revert(entity, id)),
  ];
}

function onOffSwitch(id) {
  async function change({ target }) {
    target.isPending = true;
    await actions.toggle(entity, id, target.checked ? "on" : "off");
    target.isPending = false;
    resetControl(target);
  }
  return (
    id.can_toggle &&
    h("input", {
      type: "checkbox",
      class: "tick",
      "aria-label": `${id.name} is on`,
      checked: id.enabled !== false,
      disabled: !mayEdit(),
      change,
    })
  );
}

const tag = (id) =>
  h(
    "span",
    { key: id.path, class: `chip ${id.enabled === false ? "off" : ""}` },
    onOffSwitch(id),
    link(id.path, id.name),
    override(id),
    removeButton(entity, id),
  );

const card = (key, kind, head, body) =>
  h(
    "div",
    { key, class: `card ${kind}` },
    h("div", { class: "head" }, head),
    body && h("div", { class: "body" }, body),
  );

const gap = h("span", { class: "gap" });

const component = (id) =>
  card(
    id.path,
    id.enabled === false ? "off" : "",
    [onOffSwitch(id), link(id.path, id.name), gap, override(id), removeButton(entity, id)],
    value(entity, id, id),
  );

// It has the key of an own component, so its boxes keep the focus when an edit makes it one.
const inherited = (id) =>
  card(
    id.target ? `${id.path} ${id.target.path}` : id.path,
    "inherited",
    [
      link(id.path, id.name),
      id.target && [faint("→"), link(id.target.path)],
      gap,
      h("span", { class: "source faint" }, "from ", link(id.source.path, id.source.name)),
    ],
    value(entity, id, id),
  );

/** What the prefab has and the entity does not. */
function lacking(found) {
  const { kind, original } = found;
  if (kind === "removed")
    return card(`lacks ${actions.idName(found)}`, "lacking", [
      link(found.path, actions.idName(found)),
      gap,
      override(found),
    ]);
  return (
    kind === "deleted_part" &&
    card(`lacks ${original.path}`, "lacking", [
      link(original.path, original.name),
      gap,
      h("span", { class: "badge override" }, "deleted part"),
      mayEdit() && iconButton("undo", `Restore ${original.name}`, () => actions.restore(entity, original)),
    ])
  );
}

// ---- Relations ----

const more = (count, query) => count > 0 && queryLink(query, `${grouped(count)} more`);

function group({ relation, count, entities, query, layout, hierarchy }, isOutgoing) {
  const fields = entity.layouts[layout]?.fields;
  const isBrief =
    fields?.length === 1 &&
    !("fields" in entity.layouts[fields[0].layout] || "element" in entity.layouts[fields[0].layout]);
  const pair = (other) => {
    const [holder, id] = isOutgoing
      ? [entity, { ...relation, target: other }]
      : [other, { ...relation, target: entity }];
    const editor = value(holder, id, { ...other, layout });
    return h(
      "div",
      { key: other.path, class: `pair ${isBrief ? "brief" : ""}` },
      h("div", { class: "end" }, link(other.path), gap, isOutgoing && override(id), removeButton(holder, id)),
      editor && h("div", { class: "data" }, editor),
    );
  };
  const canAdd = isOutgoing && !hierarchy && mayEdit();
  return card(
    relation.path,
    "relation",
    [
      link(relation.path, relation.name),
      count > 1 && faint(grouped(count)),
      gap,
      canAdd && iconButton("add", `Add a target of ${relation.name}`, () => actions.relate(entity, relation.path)),
    ],
    [entities.map(pair), more(count - entities.length, query)],
  );
}

const users = ({ entities, more: hidden, query }) =>
  h(
    "div",
    { class: "chips" },
    entities.map((user) => h("span", { key: user.path, class: "chip" }, link(user.path))),
    more(hidden, query),
  );

// ---- The whole ----

function section(key, title, action, ...children) {
  const { children: contents } = h("", {}, children);
  return (
    (contents.length > 0 || action) &&
    h("section", { key, class: key }, h("h3", {}, h("span", {}, title), action), contents)
  );
}

const action = (id, name, text, run) => button({ id, click: () => run(entity) }, icon(name), text);
const addAction = (id, text, run) =>
  mayEdit() && button({ id, class: "bare accent", click: () => run(entity) }, icon("add"), text);

const heading = () =>
  h(
    "div",
    { class: "heading" },
    h(
      "div",
      { class: "crumbs faint" },
      entity.more_ancestors && "… › ",
      entity.ancestors.map((above) => [link(above.path, above.name), " › "]),
    ),
    h(
      "div",
      { class: "title" },
      h("h2", { title: entity.path }, entity.name),
      badge(entity.kind),
      entity.name !== entity.label && faint(entity.label),
    ),
    entity.type_text && h("code", { class: "faint" }, entity.type_text),
    mayEdit() &&
      entity.kind !== "built-in" &&
      h(
        "div",
        { class: "actions" },
        action("rename", "rename", "Rename", actions.rename),
        action("move", "move", "Move", actions.move),
        action("clone", "clone", "Clone", actions.clone),
        action("new-child", "add", "Child", createEntity),
        action("delete", "delete", "Delete", actions.destroy),
      ),
  );

function describe() {
  if (!entity)
    return refusal
      ? errorBox(refusal)
      : emptyState("No entity is chosen", "Choose one in the tree, or in a query's rows.");
  const tags = entity.components.filter(({ layout }) => layout === undefined);
  const { holders, pairs } = entity;
  return [
    refusal &&
      h(
        "div",
        { class: "warning" },
        refusal.status === 404 ? `${entity.name} has been deleted. This is how it last was.` : refusal.error,
      ),
    h(
      "div",
      { key: entity.label, class: refusal ? "gone" : "present" },
      heading(),
      section(
        "components",
        "Components and tags",
        addAction("add-id", "Add", actions.addId),
        tags.length > 0 && h("div", { class: "chips" }, tags.map(tag)),
        entity.components.filter(({ layout }) => layout !== undefined).map(component),
        entity.inherited.map(inherited),
        entity.overrides?.map(lacking),
      ),
      holders && section("holders", `On ${counted(holders.count, "entity", "entities")}`, null, users(holders)),
      pairs && section("pairs", `${counted(pairs.count, "pair")}, from`, null, users(pairs)),
      section(
        "targets",
        "Points at",
        addAction("relate", "Relate", actions.relate),
        entity.targets.map((each) => group(each, true)),
      ),
      section(
        "sources",
        "Pointed at by",
        null,
        entity.sources.map((each) => group(each, false)),
      ),
      section("picture", "Neighbours", null, neighbours(entity)),
    ),
  ];
}

const draw = pane("entity", describe, () => {
  if (entity?.label !== scrolledFor) byId("entity").scrollTop = 0;
  scrolledFor = entity?.label;
});
