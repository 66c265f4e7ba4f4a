// The words around the graph: what is shown, the findings, the warnings and the legend.
import { spellCommand } from "./command.js";
import { activityOf, labelOf } from "./data.js";
import { describeVerdict, describeWeight } from "./describe.js";
import { byId, element, figure, swatch } from "./dom.js";
import { formatCount, formatPercent, formatTime, formatWhole, formatWithUnit } from "./format.js";
import { NARROW_COLOR } from "./painter.js";
import { searchForOnly } from "./search.js";
import { ALL } from "./selection.js";
import { FLAG_BITS, INLINED, KERNEL } from "./stacks.js";
import { firstView, rangeAround, settleView, spellRange, spellView } from "./view.js";

/** @import { Data, Finding } from "./data.js" */
/** @import { Selection } from "./selection.js" */
/** @import { View } from "./view.js" */

const LEGEND_GROUPS = 10;
const LISTED_CHANGES = 3;
const UNITS_SAY_ALL = ["samples", "period", "bytes", "default"];

/** @param {Data} data @param {Finding} finding @param {number} at @returns {View} */
function evidenceView(data, { func, weight, mine, span }, at) {
  const range = span && data.strip ? rangeAround(data.strip, span) : null;
  const search = func && mine ? searchForOnly(data.functions[func]) : "";
  return settleView(data, { ...firstView(data), tab: "flame", weight, evidence: at, range, mine, search, func });
}

/** @param {Data} data @param {View} view @param {string} title @param {(Node | string)[]} words */
function findingLink(data, view, title, ...words) {
  const link = element("a", "", ...words);
  link.href = spellView(data, view);
  link.title = title;
  return element("li", "", link);
}

/** Those of a comparison are its largest significant changes. @param {Selection} selection */
export function fillFindings(selection) {
  const { data } = selection;
  const found = (data.findings ?? []).map((finding, at) =>
    findingLink(data, evidenceView(data, finding, at), finding.command, finding.message),
  );
  const changed = data.functions
    .flatMap(({ change }, id) => (change && change.verdict !== "same" ? [{ id, change }] : []))
    .sort((a, b) => Math.abs(b.change.delta) - Math.abs(a.change.delta));
  for (const { id, change } of changed.slice(0, LISTED_CHANGES)) {
    const func = data.functions[id];
    const view = { ...firstView(data), search: searchForOnly(func), func: id };
    const name = element("span", "name", labelOf(func));
    const what = change.metric === "total" ? " with its callees: " : ", self: ";
    const weight = describeWeight(selection, change, "");
    found.push(findingLink(data, view, func.name, describeVerdict(data, change), " ", name, what, weight));
  }
  byId("findings").replaceChildren(...found);
  byId("findings").hidden = !found.length;
}

/** @param {Selection} selection @param {View} view */
function describeAmount({ data, weight, scale, total, isWhole }, view) {
  if (isWhole) return [weight.amount ?? ""];
  const thread = data.threads.find(({ id }) => id === view.thread);
  const [start, end] = view.range?.map((edge) => data.strip?.edges[edge] ?? data.strip?.end) ?? [];
  return [
    element(
      "strong",
      "",
      figure(total.after[0], formatWithUnit(total.after[0], scale)),
      UNITS_SAY_ALL.includes(weight.name) ? "" : ` of ${weight.name}`,
      thread ? ` on thread ${thread.label}` : "",
      start === undefined || end === undefined ? "" : `, from ${formatTime(start)} to ${formatTime(end)}`,
      view.evidence === ALL ? "" : " behind the finding",
    ),
  ];
}

/** What the page lacks, and why. @param {Selection} selection */
function describeGaps(selection) {
  const { data, weight, prunedWidth, total } = selection;
  const { pruning, strip } = data;
  const gaps = [];
  if (pruning) {
    const share = formatPercent((100 * prunedWidth) / (total.width[0] || 1));
    gaps.push(
      `the lightest branches (${formatCount(pruning.frames, "frame")}, ${share} of the weight) show only [pruned] ` +
        "and the function they end in, and a figure that this may have lowered is marked",
    );
  }
  if (data.coarse) gaps.push(strip ? `time is cut into slices of ${formatTime(strip.step)}` : "it has no times");
  if (weight.timed && !weight.sliced) gaps.push(`a range of time can be chosen only of ${data.weights[0].name}`);
  return gaps.length ? `To keep this page small, ${gaps.join("; ")}. --max-frames 0 keeps everything.` : "";
}

/** @param {Selection} selection @param {View} view */
function describeStrip({ data, weight }, { range }) {
  const { strip } = data;
  const activity = activityOf(data, weight);
  const { name } = weight.activity ? weight : data.weights[0];
  if (!strip || !activity || range) return "";
  const { markers, markerCount } = strip;
  const all = formatCount(markerCount, "marker");
  return [
    activity.busy ? "Time on a core." : `The weight ${name}, over time.`,
    activity.estimated ? "Times are running sums of each thread's weights." : "",
    markerCount > markers.length ? `The ${formatWhole(markers.length)} longest of ${all}.` : "",
    weight.sliced ? "Drag to choose a range." : "",
  ].join(" ");
}

/** @param {string[]} warnings */
function showWarnings(warnings) {
  byId("warnings").hidden = !warnings.length;
  byId("warning-count").textContent = formatCount(warnings.length, "warning");
  byId("first-warning").textContent = warnings[0] ?? "";
  byId("warning-list").replaceChildren(...warnings.map((warning) => element("li", "", warning)));
}

/** @param {string} id @param {string} text */
function showText(id, text) {
  byId(id).hidden = !text;
  byId(id).textContent = text;
}

/** @param {Selection} selection @param {View} view */
export function showHeading(selection, view) {
  const { data, weight, isWhole } = selection;
  // Its share is of the whole page.
  const filters = isWhole ? weight.filters : weight.filters?.replace(/ \([^(]* is left\)$/, "");
  const lines = data.scope.map((line) => element("span", "", line));
  if (!data.metric) lines.push(element("span", "amount", ...describeAmount(selection, view)));
  if (filters) lines.push(element("span", "", filters));
  byId("scope").replaceChildren(...lines);
  showText("pruning", describeGaps(selection));
  showWarnings(weight.warnings);
  showText("strip-note", describeStrip(selection, view));
  showText("range", data.strip && view.range ? `--time ${spellRange(data.strip, view.range)}` : "");
  showText("evidence", data.findings?.[view.evidence]?.options.trim() ?? "");
}

/** @param {Data} data @param {View} view @param {number} func */
export function showCommand(data, view, func) {
  byId("choices").hidden = !data.command;
  if (!data.command) return;
  const { line, caveat } = spellCommand(data, data.command, view, func);
  byId("command").textContent = byId("command").title = line;
  showText("caveat", caveat && `The command may differ: ${caveat}.`);
}

/** By group, the area of its frames; and the flags that any has. @param {Selection} selection */
function surveyFrames({ data, areas: { width } }) {
  const areas = new Float64Array(data.groups.length);
  let seen = 0;
  for (let at = 0; at < width.length; at++) {
    if (!width[at]) continue;
    areas[data.functions[at >> FLAG_BITS].group] += width[at];
    seen |= at & (INLINED | KERNEL);
  }
  return { areas, seen };
}

/** @param {Selection} selection */
export function showLegend(selection) {
  const { data } = selection;
  const { areas, seen } = surveyFrames(selection);
  const drawn = [...areas.keys()].filter((group) => group && areas[group]).sort((a, b) => areas[b] - areas[a]);
  const colors = data.metric ? Object.values(data.tones) : drawn.slice(0, LEGEND_GROUPS).map((at) => data.groups[at]);
  /** @param {string} name @param {string} color @param {string} [mark] */
  const key = (name, color, mark) => element("li", "", swatch(color, mark), name);
  const keys = [...colors.map(({ name, color }) => key(name, color)), key("narrow frames", NARROW_COLOR)];
  if (data.metric) keys.push(key("not seen after", "", "vanished"));
  if (seen & INLINED) keys.push(key("inlined (paler)", "", "inlined"));
  if (seen & KERNEL) keys.push(key("kernel", "", "kernel"));
  byId("legend").replaceChildren(...keys);
}
