// What the buttons of the entity's pane do. Commands name the entity by its label, which no rename or move can change.

import { go } from "./address.js";
import { askForEntity, askForName } from "./dialogs.js";
import { edit, editWithConsent } from "./edits.js";
import { typedId, typedName, typedPath } from "./widgets.js";

/** An `id` is the `path` and `name` of a component, tag or relation, and for a pair has a `target` with the same. */
export const idName = ({ name, target }) => (target ? `(${name}, ${target.name})` : name);
const idText = ({ path, target }) => typedId(path, target?.path);
const subject = ({ label, path }) => label ?? typedPath(path);

export async function rename(entity) {
  const name = await askForName(`Rename ${entity.name}`, "Rename", entity.name === entity.label ? "" : entity.name);
  if (name) edit(`rename ${entity.label} ${typedName(name)}`, { step: `Rename ${entity.name} to ${name}` });
}

export async function move(entity) {
  const parent = await askForEntity(`Move ${entity.name} under`, { none: "No parent" });
  if (parent === null) return;
  if (parent)
    edit(`add ${entity.label} ${typedId("kith.ChildOf", parent)}`, { step: `Move ${entity.name} under ${parent}` });
  else edit(`remove ${entity.label} (kith.ChildOf, *)`, { step: `Make ${entity.name} a root` });
}

export async function clone(entity) {
  const reply = await edit(`clone ${entity.label}`, { step: `Clone ${entity.name}` });
  if (reply?.made) go({ entity: reply.made });
}

export const destroy = (entity) => editWithConsent(`delete ${entity.label}`, { step: `Delete ${entity.name}` });

export async function addId(entity) {
  const path = await askForEntity(`Add a component or tag to ${entity.name}`, { first: "ids" });
  if (path) edit(`add ${entity.label} ${typedId(path)}`, { step: `Add ${path} to ${entity.name}` });
}

/** Asks for the relation too, unless it is given. */
export async function relate(entity, given = null) {
  const relation = given ?? (await askForEntity(`Relate ${entity.name} by`, { first: "relations" }));
  const target = relation && (await askForEntity(`${entity.name} ${relation} …`));
  if (target)
    edit(`add ${entity.label} ${typedId(relation, target)}`, {
      step: `Add (${relation}, ${target}) to ${entity.name}`,
    });
}

export const remove = (entity, id) =>
  edit(`remove ${subject(entity)} ${idText(id)}`, { step: `Remove ${idName(id)} from ${entity.name}` });

export const toggle = (entity, id, state) =>
  edit(`toggle ${entity.label} ${idText(id)} ${state}`, { step: `Switch ${id.name} ${state} on ${entity.name}` });

export const revert = (entity, id, field = "") =>
  edit(`revert ${entity.label} ${idText(id)} ${field}`, {
    step: `Revert ${[idName(id), field].filter(Boolean).join(".")} of ${entity.name}`,
  });

export const restore = (entity, part) =>
  edit(`restore ${entity.label} ${typedPath(part.path)}`, { step: `Restore ${part.name} of ${entity.name}` });

export const setPart = (entity, id, at, json, what) =>
  edit(`set ${subject(entity)} ${idText(id)} ${json}`, { at, step: `${entity.name}: ${what}` });
