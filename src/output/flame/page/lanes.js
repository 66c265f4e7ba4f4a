// What the time strip draws: a lane for each of the busiest threads, and for episodes and markers.
import { colorOf, labelOf } from "./data.js";
import { fitLabel, fixed, formatCount, formatWhole } from "./format.js";
import { INK } from "./painter.js";
import { ALL } from "./selection.js";

/** @import { Activity, Data, Episode, Span, Strip } from "./data.js" */

/**
 * @typedef {Span & {title: string, words: string, color: string}} Stretch
 *
 * @typedef {object} Lane It has levels, which evenly cover the strip, or stretches.
 * @property {string} title
 * @property {number[]} [levels] From 0 to 1.
 * @property {number} [thread]
 * @property {Stretch[]} [stretches] The longest first.
 */

const THREAD_LANES = 4;
const MARKER_LANES = 2;
const SPIKE_COLOR = "#f0745a";
const MARKER_COLOR = "#a9a0e8";
const IDLE_COLOR = "#d5d9df";

/** @param {Activity["lanes"]} lanes */
const sumLevels = (lanes) => lanes[0].levels.map((_, bin) => lanes.reduce((sum, { levels }) => sum + levels[bin], 0));

/** The chosen thread always has a lane, unless the page has none for it.
 * @param {Data} data @param {Activity} activity @param {number} chosen @returns {Lane[]} */
function threadLanes(data, { lanes }, chosen) {
  const named = lanes.filter(({ thread }) => thread !== ALL);
  const shown = named.slice(0, lanes.length > THREAD_LANES + 1 ? THREAD_LANES : THREAD_LANES + 1);
  const wanted = named.find(({ thread }) => thread === chosen);
  if (wanted && !shown.includes(wanted)) shown[shown.length - 1] = wanted;
  const rest = lanes.filter((lane) => !shown.includes(lane));
  /** @param {number[]} levels @param {number} peak */
  const scale = (levels, peak) => levels.map((level) => level / (peak || 1));
  const peak = Math.max(...named.flatMap(({ levels }) => Math.max(...levels)));
  /** @type {Lane[]} */
  const made = shown.map(({ thread, levels }) => ({
    title: data.threads.length > 1 ? (data.threads.find(({ id }) => id === thread)?.label ?? "") : "Activity",
    thread,
    levels: scale(levels, peak),
  }));
  if (!rest.length) return made;
  const levels = sumLevels(rest);
  const title = named.length < lanes.length ? "Other threads" : formatCount(rest.length, "other thread");
  return [...made, { title, levels: scale(levels, Math.max(peak, ...levels)) }];
}

/** @param {Data} data @param {Episode} episode @param {string} kind @returns {Stretch} */
function episodeStretch(data, { start, end, func, remark, busy }, kind) {
  const name = func ? labelOf(data.functions[func]) : "";
  const title = [name, remark && (name ? `[${remark}]` : remark)].filter(Boolean).join(" ");
  const words = busy === null ? kind : `${kind}, ${fixed(busy, 1)} cores in use`;
  const color = kind === "Spike" ? SPIKE_COLOR : func ? colorOf(data, data.functions[func]) : IDLE_COLOR;
  return { start, end, title, words, color };
}

/** A lane for each of the names that last longest; the last takes all the others.
 * @param {Strip} strip @param {number} chosen @returns {Lane[]} */
function markerLanes({ markers, markerCount }, chosen) {
  const shown = markers.filter(({ thread }) => chosen === ALL || thread === ALL || thread === chosen);
  const names = [...new Set(shown.map(({ name }) => name))];
  const cut = markerCount > markers.length ? `, among the ${formatWhole(markers.length)} longest` : "";
  return names.slice(0, MARKER_LANES).map((first, at) => {
    const takesRest = at === MARKER_LANES - 1 && names.length > MARKER_LANES;
    const own = shown.filter(({ name }) => (takesRest ? names.indexOf(name) >= at : name === first));
    const stretches = own.map(({ start, end, name, detail }) => {
      return { start, end, title: detail ? `${name}: ${detail}` : name, words: `Marker${cut}`, color: MARKER_COLOR };
    });
    return { title: takesRest ? "Other markers" : first, stretches };
  });
}

/** @param {Data} data @param {Strip} strip @param {Activity} activity @param {number} thread */
export function makeLanes(data, strip, activity, thread) {
  const lanes = threadLanes(data, activity, thread);
  if (!activity.sharesClock) return lanes;
  if (strip.phases.length > 1)
    lanes.push({ title: "Phases", stretches: strip.phases.map((phase) => episodeStretch(data, phase, "Phase")) });
  if (strip.spikes.length)
    lanes.push({ title: "Spikes", stretches: strip.spikes.map((spike) => episodeStretch(data, spike, "Spike")) });
  return [...lanes, ...markerLanes(strip, thread)];
}

/** @param {CanvasRenderingContext2D} context @param {number[]} levels
 * @param {{y: number, width: number, height: number}} room */
export function drawLevels(context, levels, { y, width, height }) {
  context.beginPath();
  context.moveTo(0, y + height);
  levels.forEach((level, bin) => {
    const top = y + height - (level && Math.max(level * height, 1));
    context.lineTo((bin * width) / levels.length, top);
    context.lineTo(((bin + 1) * width) / levels.length, top);
  });
  context.lineTo(width, y + height);
  context.fill();
}

/** @param {CanvasRenderingContext2D} context @param {Stretch[]} stretches @param {(time: number) => number} xOf
 * @param {{y: number, height: number}} room */
export function drawStretches(context, stretches, xOf, { y, height }) {
  const columnWidth = context.measureText("m").width;
  for (const { start, end, title, color } of stretches) {
    const x = xOf(start);
    const width = Math.max(xOf(end) - x - 1, 2);
    context.fillStyle = color;
    context.fillRect(x, y, width, height);
    const columns = Math.floor((width - 6) / columnWidth);
    context.fillStyle = INK;
    if (columns >= 4) context.fillText(fitLabel(title, columns), x + 3, y + height / 2 + 1);
  }
}
