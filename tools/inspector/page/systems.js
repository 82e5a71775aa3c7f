// The schedule: each system's time as a moving chart, and the switches that pause and step it.

import { h, pane } from "./dom.js";
import { tell, tellOfSilence } from "./edits.js";
import { ask, Feed, isReachable, program, refreshFeeds, toNumber } from "./server.js";
import { shownView, whenRestarted } from "./status.js";
import { button, counted, duration, emptyState, faint, grouped, icon, iconButton } from "./widgets.js";

const mostSamples = 120;
const colours = 8; // as in the style sheet
let schedule = null;
let samples = []; // each a Map from a system's name to the mean seconds of its runs since the sample before

const timed = ({ systems }) => systems.filter((member) => !member.is_group);

// The chart stands still while nothing runs.
function receive(reply) {
  if (reply.error) return;
  const earlier = new Map(schedule && timed(schedule).map((system) => [system.name, system]));
  const sample = new Map();
  for (const { name, runs, total_seconds: total, last_seconds: last } of timed(reply)) {
    const before = earlier.get(name);
    if (!before || runs < before.runs) sample.set(name, toNumber(last));
    else if (runs > before.runs)
      sample.set(name, (toNumber(total) - toNumber(before.total_seconds)) / (runs - before.runs));
  }
  if (sample.size > 0) samples = [...samples.slice(1 - mostSamples), sample];
  schedule = reply;
  draw();
}

new Feed({ period: 200, isShown: () => shownView() === "systems", request: () => ask("systems"), receive });
whenRestarted(() => {
  [schedule, samples] = [null, []];
});

async function control(command) {
  if (!(await isReachable())) return tellOfSilence();
  const reply = await ask("systems", {}, command);
  if (reply.error) tell(reply);
  await refreshFeeds();
}

// ---- Charts, which are a unit wide for each sample and 1 high, with the newest on the right ----

const chartWidth = () => Math.max(samples.length, mostSamples / 6);
const point = (seconds, index, top) => `${chartWidth() - samples.length + index} ${(1 - seconds / top).toFixed(4)}`;
const plot = (kind, label, ...children) =>
  h(
    "svg",
    {
      class: kind,
      viewBox: `0 0 ${chartWidth() - 1} 1`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": label,
    },
    children,
  );
const seriesOf = (name) => samples.map((sample) => sample.get(name) ?? 0);

/** The least of 1, 2, 5, 10, ... that is above the value, so that the scale seldom changes. */
function roundUp(seconds) {
  const power = 10 ** Math.floor(Math.log10(Math.max(seconds, 1e-6)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((top) => top >= seconds);
}

function stackedChart(systems) {
  const top = roundUp(Math.max(0, ...samples.map((sample) => [...sample.values()].reduce((a, b) => a + b, 0))));
  let floor = samples.map(() => 0);
  const bands = systems.map(({ name }, colour) => {
    const ceiling = seriesOf(name).map((seconds, index) => floor[index] + seconds);
    const edges = [ceiling, floor].map((edge) => edge.map((seconds, index) => point(seconds, index, top)));
    floor = ceiling;
    const outline = [...edges[0], ...edges[1].reverse()].join("L");
    return h(
      "path",
      { key: name, class: `colour${colour % colours}`, d: outline && `M${outline}Z` },
      h("title", {}, name),
    );
  });
  return h(
    "figure",
    { class: "chart" },
    h(
      "div",
      { class: "axis faint" },
      [top, top / 2].map((seconds) => h("span", {}, duration(seconds))),
      h("span", {}, "0"),
    ),
    plot("stack", "The time of one run of each system, stacked", bands),
  );
}

function sparkline(name, colour) {
  const series = seriesOf(name);
  const top = Math.max(1e-9, ...series) * 1.1;
  const line = series.map((seconds, index) => point(seconds, index, top)).join("L");
  return plot("spark", `The time of ${name}`, h("path", { class: colour, d: line && `M${line}` }));
}

// ---- The list ----

// Each group is followed by its members.
const nested = (group = "", depth = 0) =>
  schedule.systems
    .filter((member) => member.group === group)
    .flatMap((member) => [{ ...member, depth }, ...(member.is_group ? nested(member.name, depth + 1) : [])]);

function row({ name, depth, enabled, is_group: isGroup, runs }, systems) {
  const colour = `colour${systems.findIndex((system) => system.name === name) % colours}`;
  const latest = samples.findLast((sample) => sample.has(name))?.get(name);
  const change = ({ target }) => control(`${target.checked ? "on" : "off"} ${name}`);
  return h(
    "tr",
    { key: name, class: enabled ? "on" : "off" },
    h(
      "td",
      { class: "step", style: { "--depth": depth } },
      h(
        "label",
        { title: name },
        h("input", {
          type: "checkbox",
          class: `tick ${isGroup ? "" : colour}`,
          checked: enabled,
          disabled: !program.mayEdit,
          change,
        }),
        h(isGroup ? "strong" : "span", {}, name),
      ),
    ),
    h("td", {}, !isGroup && sparkline(name, colour)),
    h("td", { class: "number" }, latest !== undefined && duration(latest)),
    h("td", { class: "number runs" }, !isGroup && grouped(runs)),
    h("td", {}, program.mayEdit && iconButton("step", `Run ${name} once`, () => control(`step ${name}`))),
  );
}

const draw = pane("systems-pane", () => {
  if (!schedule) return null;
  const systems = timed(schedule);
  if (systems.length === 0) return emptyState("The schedule has no systems");
  const { paused } = schedule;
  return [
    h(
      "div",
      { class: "toolbar" },
      h(
        "span",
        { class: "summary" },
        counted(systems.length, "system"),
        faint(paused ? " · paused" : " · the time of one run of each"),
      ),
      program.mayEdit && [
        button(
          { id: "pause", click: () => control(paused ? "resume" : "pause") },
          icon(paused ? "play" : "pause"),
          paused ? "Resume" : "Pause",
        ),
        button(
          { id: "step", off: !paused, title: "Run one tick, of 1/60 s", click: () => control("step") },
          icon("step"),
          "Step",
        ),
      ],
    ),
    stackedChart(systems),
    h(
      "table",
      { class: "systems" },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("th", {}, "System"),
          h("th", {}, "Trend"),
          h("th", { class: "number" }, "Time"),
          h("th", { class: "number runs" }, "Runs"),
          h("th", { class: "tool" }),
        ),
      ),
      h(
        "tbody",
        {},
        nested().map((member) => row(member, systems)),
      ),
    ),
  ];
});
