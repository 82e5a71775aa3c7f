// The address holds the view, the query and the chosen entity, so that links and Back work.

const current = () => new URLSearchParams(location.hash.slice(1));
const listeners = [];
let lastSeen = new URLSearchParams();

export const setting = (name) => current().get(name) ?? "";
export const parameterValues = () => Object.fromEntries([...current()].filter(([name]) => name.startsWith("@")));
export const token = () => sessionStorage.getItem("token");
export const whenAddressChanges = (listener) => listeners.push(listener);

// A token is kept for this tab alone. An address with nothing else, as after a restart, leaves the page where it was.
function takeToken() {
  const settings = current();
  if (!settings.has("token")) return;
  sessionStorage.setItem("token", settings.get("token"));
  settings.delete("token");
  history.replaceState(null, "", `#${String(settings) || lastSeen}`);
}

export function followAddress() {
  takeToken();
  lastSeen = current();
  for (const listener of listeners) listener();
}

/** Changes some settings; an empty one is dropped. With `replace`, Back skips the present address. */
export function go(changes, { replace = false } = {}) {
  const next = current();
  for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
  if (String(next) !== String(current())) history[replace ? "replaceState" : "pushState"](null, "", `#${next}`);
  followAddress();
}

addEventListener("hashchange", followAddress);
