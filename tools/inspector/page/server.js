// Requests to the program, and feeds that repeat one to keep a pane fresh.

import { token } from "./address.js";

// A number that JavaScript would print otherwise, such as a 64-bit integer, keeps its digits.
const exactly = (_key, value, context) =>
  typeof value === "number" && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value;

export const isNumber = (value) => typeof value === "number" || (JSON.isRawJSON?.(value) ?? false);
export const toNumber = (value) => Number(value.rawJSON ?? value);

/**
 * Gives the reply, or an object with an `error`, which `isLost` if the program did not answer. `seconds` is how long
 * the request held the program up. A reply that is not JSON comes as a `file`.
 */
export async function ask(route, settings = {}, body = undefined) {
  try {
    const response = await fetch(`api/${route}?${new URLSearchParams(settings)}`, {
      method: body === undefined ? "GET" : "POST",
      headers: token() ? { Authorization: `Bearer ${token()}` } : {},
      body,
    });
    const isJson = response.headers.get("Content-Type").includes("json");
    const reply = isJson ? JSON.parse(await response.text(), exactly) : { file: await response.blob() };
    const seconds = response.headers.get("X-Poll-Microseconds") / 1e6;
    return { ...reply, status: response.status, isLost: response.status === 503, seconds };
  } catch {
    return { error: "the program does not answer", isLost: true, seconds: 0 };
  }
}

/** What the page knows of the program. status.js keeps it. */
export const program = { summary: null, isAnswering: true, isLive: true, mayEdit: false };

/** Gives whether the program answers, after a short wait if it does not: it may only be in a long frame. */
export async function isReachable() {
  for (let tries = 0; !program.isAnswering && tries < 20; ++tries) await new Promise((wake) => setTimeout(wake, 100));
  return program.isAnswering;
}

const feeds = new Set();
const slowSeconds = 0.25;

/**
 * Asks again every `period` milliseconds while its pane `isShown`, and less often if that costs the program more than
 * a twentieth of its time. A reply that was overtaken by a later request, or lost, is never received. One that
 * `mayLag` keeps to that pace after an edit too, for as long as it `isSlow`.
 */
export class Feed {
  #turn = 0;
  #pending = null;
  #due = 0;
  #isStale = true;
  isSlow = false;

  constructor({ period, mayLag = false, isShown, request, receive }) {
    Object.assign(this, { period, mayLag, isShown, request, receive });
    feeds.add(this);
  }

  /** Asks now. It ends once this reply or a later one has been received. */
  load() {
    const turn = ++this.#turn;
    this.#isStale = false;
    this.#pending = this.request().then((reply) => {
      if (turn !== this.#turn) return this.#pending;
      this.#pending = null;
      this.#isStale ||= reply.isLost;
      this.isSlow = this.mayLag && reply.seconds >= slowSeconds;
      this.#due = performance.now() + Math.max(this.period, reply.seconds * 1000 * 20);
      if (!reply.isLost) this.receive(reply);
    });
    return this.#pending;
  }

  /** Drops any reply that is on its way. */
  cancel() {
    ++this.#turn;
    this.#pending = null;
  }

  end() {
    this.cancel();
    feeds.delete(this);
  }

  /** Asks now if the pane is shown, and else when it next is. */
  refresh() {
    this.#isStale = true;
    return this.isShown() && !this.isSlow ? this.load() : null;
  }

  tick() {
    const isDue = (this.#isStale && !this.isSlow) || performance.now() >= this.#due;
    if ((this.#isStale || program.isLive) && isDue && !this.#pending && this.isShown()) this.load();
  }
}

export const refreshFeeds = () => Promise.all([...feeds].map((feed) => feed.refresh()));

export function tickFeeds() {
  if (program.isAnswering && !document.hidden) for (const feed of feeds) feed.tick();
}
