// Offers the words that may finish what is being typed, as Tab does in the shell.

import { byId, h, render } from "./dom.js";
import { ask } from "./server.js";

const list = byId("suggestions");
const ruler = document.createElement("canvas").getContext("2d");

// Below the start of the word, or above it if the box is at the foot of the page.
function place(box, before) {
  const style = getComputedStyle(box);
  const frame = box.getBoundingClientRect();
  ruler.font = `${style.fontSize} ${style.fontFamily}`;
  const indent = ruler.measureText(before.split("\n").pop()).width % frame.width;
  const isAbove = frame.bottom + list.offsetHeight > innerHeight;
  list.style.left = `${Math.max(0, Math.min(frame.left + indent, innerWidth - list.offsetWidth))}px`;
  list.style.top = `${isAbove ? frame.top - list.offsetHeight - 2 : frame.bottom + 2}px`;
}

/**
 * Tab takes the first word, or the one that the arrows have chosen. Enter takes only a chosen one, so it still runs a
 * text that is complete. Add this before other handlers of the box's keys, as it keeps the keys that it uses.
 */
export function offerCompletion(box, settings = {}) {
  let offer = null; // the `candidates`, and the text `before` the word that they replace
  let chosen = -1;
  let turn = 0;

  function draw() {
    list.hidden = !offer;
    box.setAttribute("aria-expanded", String(!list.hidden));
    box.setAttribute("aria-activedescendant", offer && chosen >= 0 ? `suggestion-${chosen}` : "");
    render(
      list,
      offer?.candidates.map((word, index) =>
        h(
          "li",
          {
            id: `suggestion-${index}`,
            role: "option",
            "aria-selected": String(index === chosen),
            mousedown: (event) => {
              event.preventDefault();
              take(index);
            },
          },
          word,
        ),
      ),
    );
    if (offer) place(box, offer.before);
    byId(`suggestion-${chosen}`)?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    [offer, chosen] = [null, -1];
    ++turn;
    draw();
  }

  function take(index) {
    box.setRangeText(offer.candidates[index], offer.before.length, box.selectionStart, "end");
    close();
  }

  async function suggest() {
    const mine = ++turn;
    const line = box.value.slice(0, box.selectionStart);
    const { candidates = [], typed = "" } = await ask("complete", settings, line);
    if (mine !== turn) return;
    const isNews = candidates.some((word) => word !== typed);
    [offer, chosen] = [isNews ? { candidates, before: line.slice(0, line.length - typed.length) } : null, -1];
    draw();
  }

  function choose(index) {
    chosen = (index + offer.candidates.length) % offer.candidates.length;
    draw();
  }

  /** Gives whether the key was for the list. */
  function useKey({ key, ctrlKey, shiftKey }) {
    if (key === " " && ctrlKey) suggest();
    else if (offer && key === "ArrowDown") choose(chosen + 1);
    else if (offer && key === "ArrowUp") choose(Math.max(chosen, 0) - 1);
    else if (offer && key === "Tab" && !shiftKey) take(Math.max(chosen, 0));
    else if (offer && key === "Enter" && chosen >= 0) take(chosen);
    else if (offer && key === "Escape") close();
    else {
      if (["Enter", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) close();
      return false;
    }
    return true;
  }

  box.setAttribute("role", "combobox");
  box.setAttribute("aria-controls", list.id);
  box.setAttribute("aria-expanded", "false");
  box.addEventListener("blur", close);
  box.addEventListener("click", close);
  box.addEventListener("input", () => {
    close();
    if (/([\p{L}\p{N}_.$@`]|[|=]>? )$/u.test(box.value.slice(0, box.selectionStart))) suggest();
  });
  box.addEventListener("keydown", (event) => {
    if (!useKey(event)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
}
