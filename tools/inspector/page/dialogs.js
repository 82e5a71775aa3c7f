// Questions for the user: yes or no, a name, or an entity. Each gives null if it is dismissed.

import { byId, h, render } from "./dom.js";
import { ask } from "./server.js";
import { badge, button, counted, faint } from "./widgets.js";

const dialog = byId("dialog");
let settle = () => {};

function answer(value) {
  settle(value);
  dialog.close();
}

function open(draw) {
  settle(null);
  render(dialog);
  draw();
  dialog.showModal();
  return new Promise((resolve) => {
    settle = resolve;
  });
}

dialog.addEventListener("cancel", () => settle(null));
dialog.addEventListener("mousedown", (event) => event.target === dialog && answer(null));

const form = (title, accept, ...children) =>
  h(
    "form",
    {
      submit: (event) => {
        event.preventDefault();
        accept();
      },
    },
    h("h2", { id: "dialog-title" }, title),
    children,
  );

const buttons = (action, properties) =>
  h(
    "div",
    { class: "buttons" },
    button({ id: "cancel", click: () => answer(null) }, "Cancel"),
    h("button", { id: "confirm", ...properties }, action),
  );

export const askToConfirm = (title, action, ...body) =>
  open(() =>
    render(
      dialog,
      form(title, () => answer(true), body, buttons(action, { class: "danger", autofocus: true })),
    ),
  );

export function askForName(title, action, name = "") {
  const box = h("input", {
    id: "answer",
    "aria-label": "Name",
    required: true,
    spellcheck: "false",
    autocomplete: "off",
  });
  const answered = open(() =>
    render(
      dialog,
      form(title, () => answer(byId("answer").value.trim()), box, buttons(action, { class: "primary" })),
    ),
  );
  byId("answer").value = name;
  byId("answer").select();
  return answered;
}

/**
 * Gives a path. `first` is the kind to list first, as the search route takes it. With `none`, that text is offered for
 * the empty path.
 */
export function askForEntity(title, { first = "", none = null } = {}) {
  const mostListed = 50;
  let choices = [];
  let hidden = 0;
  let chosen = 0;
  let latest = null;
  let isOpen = true;

  function search(text) {
    const mine = ask("search", { text, first, limit: mostListed }).then(({ found = [], count = 0 }) => {
      if (mine !== latest || !isOpen) return;
      choices = none && !text ? [{ path: "", name: none }, ...found] : found;
      [hidden, chosen] = [count - found.length, 0];
      draw();
    });
    latest = mine;
  }

  // Enter may come before the matches of what was typed.
  async function accept() {
    for (let awaited = null; awaited !== latest;) await (awaited = latest);
    if (isOpen && choices[chosen]) answer(choices[chosen].path);
  }

  function keydown(event) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move || choices.length === 0) return;
    event.preventDefault();
    chosen = (chosen + move + choices.length) % choices.length;
    draw();
    byId(`choice-${chosen}`).scrollIntoView({ block: "nearest" });
  }

  const choice = ({ path, name, kind }, index) =>
    h(
      "li",
      {
        key: path,
        id: `choice-${index}`,
        role: "option",
        title: path,
        "aria-selected": String(index === chosen),
        click: () => answer(path),
      },
      h("span", { class: "name" }, name),
      badge(kind),
      path !== name && faint(path),
    );

  const draw = () =>
    render(
      dialog,
      form(
        title,
        accept,
        h("input", {
          id: "answer",
          role: "combobox",
          "aria-label": "Search by name",
          "aria-controls": "choices",
          "aria-expanded": "true",
          "aria-activedescendant": `choice-${chosen}`,
          placeholder: "Search by name",
          spellcheck: "false",
          autocomplete: "off",
          input: (event) => search(event.target.value.trim()),
          keydown,
        }),
        h("ul", { id: "choices", role: "listbox", "aria-label": "Matches" }, choices.map(choice)),
        faint(
          hidden > 0
            ? `${counted(hidden, "more match", "more matches")}: type more of the name`
            : choices.length === 0 && latest
              ? "No entity has such a name"
              : "↑ ↓ to choose, Enter to take, Esc to cancel",
        ),
      ),
    );

  const answered = open(draw);
  search("");
  return answered.finally(() => {
    isOpen = false;
  });
}
