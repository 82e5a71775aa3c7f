// A picture of an entity's pairs: sources on the left and targets on the right, so that every arrow points right.

import { h } from "./dom.js";
import { linkTo } from "./widgets.js";

const [width, boxWidth, rowHeight, mostInColumn] = [420, 92, 30, 8];

/** Taken from each relation in turn, so that a large one hides no other. */
function someNeighbours(groups) {
  const all = groups.flatMap(({ relation, entities }, group) =>
    entities.map((other, rank) => ({ ...other, relation, group, rank })),
  );
  return all
    .sort((a, b) => a.rank - b.rank)
    .slice(0, mostInColumn)
    .sort((a, b) => a.group - b.group);
}

const clip = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

const box = ({ path, name }, x, y, properties = {}) =>
  linkTo(
    { entity: path },
    { tabindex: "-1", ...properties },
    h("title", {}, path),
    h("rect", { x: x - boxWidth / 2, y: y - 11, width: boxWidth, height: 22, rx: 6 }),
    h("text", { x, y }, clip(name, 13)),
  );

const column = (neighbours, side, middle) =>
  neighbours.map((other, index) => {
    const y = middle + (index - (neighbours.length - 1) / 2) * rowHeight;
    const [near, bend, far] = [boxWidth / 2, boxWidth / 2 + 20, width / 2 - boxWidth - 1].map(
      (x) => width / 2 + side * x,
    );
    const tip = side > 0 ? `${far} ${y}` : `${near} ${middle}`;
    const hub = near - (side > 0 ? 0 : 6);
    const curve = `M${near} ${middle} H${hub} C${bend} ${middle} ${hub} ${y} ${bend} ${y} H${far}`;
    return h(
      "g",
      { key: `${side} ${other.relation.path} ${other.path}` },
      h("path", { d: `${curve} M${tip} m-5 -3 l5 3 l-5 3` }),
      h("text", { class: "relation", x: (bend + far) / 2, y: y - 7 }, clip(other.relation.name, 10)),
      box(other, far + (side * boxWidth) / 2, y),
    );
  });

/** The lists of the entity's pane hold the same links, so Tab passes over these. */
export function neighbours(entity) {
  const [sources, targets] = [entity.sources, entity.targets].map(someNeighbours);
  const height = rowHeight * Math.max(sources.length, targets.length) + 8;
  return (
    sources.length + targets.length > 0 &&
    h(
      "svg",
      { class: "neighbours", viewBox: `0 0 ${width} ${height}`, "aria-label": "Neighbours" },
      column(sources, -1, height / 2),
      column(targets, 1, height / 2),
      box(entity, width / 2, height / 2, { class: "centre" }),
    )
  );
}
