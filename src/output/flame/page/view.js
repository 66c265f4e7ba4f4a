// What the reader has chosen, and its spelling in the page's address. Names stand there in place of
// numbers, so a link still fits when the page is written anew. What no longer fits is dropped.
import { isFunction, labelOf } from "./data.js";
import { spellTime } from "./format.js";
import { ALL } from "./selection.js";

/** @import { Data, Span, Strip } from "./data.js" */

export const TABS = /** @type {const} */ (["flame", "inverted", "table"]);

/**
 * @typedef {object} View
 * @property {typeof TABS[number]} tab
 * @property {number} weight
 * @property {number} thread This and the next two may be ALL.
 * @property {number} side Of a comparison, for the widths.
 * @property {number} evidence The finding whose samples alone are shown.
 * @property {[first: number, end: number] | null} range Of the strip's slices.
 * @property {boolean} mine
 * @property {number[]} zoom Functions, from the first row on. It stays as it is where the path does not exist.
 * @property {boolean} zoomInverted Whether that is a path of the inverted graph.
 * @property {string} search
 * @property {number[]} match The path from the zoom to the match that was last stepped to; empty after any other step.
 * @property {number} func Chosen in the table, or 0.
 */

/** @param {Data} data @returns {View} */
export const firstView = (data) => ({
  tab: data.inverted ? "inverted" : "flame",
  weight: 0,
  thread: ALL,
  side: ALL,
  evidence: ALL,
  range: null,
  mine: false,
  zoom: [],
  zoomInverted: false,
  search: "",
  match: [],
  func: 0,
});

/** Drops the choices that its weight does not allow. @param {Data} data @param {View} view @returns {View} */
export function settleView(data, view) {
  const finding = data.findings?.[view.evidence];
  return {
    ...view,
    range: data.weights[view.weight].sliced ? view.range : null,
    evidence: finding?.options && finding.weight === view.weight ? view.evidence : ALL,
    mine: view.mine && data.mine === "offered",
  };
}

/** The fewest slices that hold the span; null if it is outside them all.
 * @param {Strip} strip @param {Span} span @returns {View["range"]} */
export function rangeAround(strip, { start, end }) {
  const { edges } = strip;
  if (!(start <= end && start <= strip.end && end >= edges[0])) return null;
  const first = Math.max(edges.filter((edge) => edge <= start).length - 1, 0);
  return [first, Math.max(edges.filter((edge) => edge < end).length, first + 1)];
}

/** As --time takes it. @param {Strip} strip @param {NonNullable<View["range"]>} range */
export function spellRange({ edges, limit }, [first, end]) {
  const to = edges[end] ?? limit;
  return `${spellTime(edges[first])}..${to === null ? "" : spellTime(to)}`;
}

/** @param {Strip} strip @param {string} text */
function parseRange(strip, text) {
  const ends = /^(?:(\d+\.?\d*)(m?s)?)?\.\.(?:(\d+\.?\d*)(m?s)?)?$/.exec(text);
  if (!ends) return null;
  /** @param {number} at @param {number} open */
  const time = (at, open) => (ends[at] ? Math.round(Number(ends[at]) * (ends[at + 1] === "ms" ? 1e6 : 1e9)) : open);
  return rangeAround(strip, { start: time(1, 0), end: time(3, Infinity) });
}

/** FNV-1a, since a path of whole labels would be too long for a link. @param {string} label */
function shortKey(label) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < label.length; i++) hash = Math.imul(hash ^ label.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** @param {Data} data @param {string} text */
function parsePath(data, text) {
  const known = new Map(text ? data.functions.map((func, id) => [shortKey(labelOf(func)), id]) : []);
  const path = text.split(".").map((key) => known.get(key) ?? 0);
  return path.includes(0) ? path.slice(0, path.indexOf(0)) : path;
}

/** With its "#". @param {Data} data @param {View} view */
export function spellView(data, view) {
  const { functions, weights, strip } = data;
  const spellPath = (/** @type {number[]} */ path) => path.map((id) => shortKey(labelOf(functions[id]))).join(".");
  const parts = {
    tab: view.tab !== firstView(data).tab && view.tab,
    weight: view.weight && weights[view.weight].name,
    thread: data.threads.find((thread) => thread.id === view.thread)?.label,
    widths: weights[view.side]?.name,
    time: strip && view.range && spellRange(strip, view.range),
    only: data.findings?.[view.evidence]?.options.trim(),
    mine: view.mine && "1",
    search: view.search,
    function: view.func && labelOf(functions[view.func]),
    [view.zoomInverted ? "invertedZoom" : "zoom"]: spellPath(view.zoom),
    match: spellPath(view.match),
  };
  const given = Object.entries(parts).filter(([, value]) => value);
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** @param {Data} data @param {string} fragment */
export function parseView(data, fragment) {
  const parts = new URLSearchParams(fragment.slice(1));
  const named = (/** @type {string} */ key) => data.weights.findIndex(({ name }) => name === parts.get(key));
  const weight = data.metric ? 0 : Math.max(named("weight"), 0);
  const [wanted, only] = [parts.get("function"), parts.get("only")];
  const func = data.functions.findIndex((each, id) => labelOf(each) === wanted && isFunction(data, id));
  return settleView(data, {
    tab: TABS.find((tab) => tab === parts.get("tab")) ?? firstView(data).tab,
    weight,
    thread: data.threads.find(({ label }) => label === parts.get("thread"))?.id ?? ALL,
    side: data.metric ? named("widths") : ALL,
    evidence: data.findings?.findIndex((each) => each.options.trim() === only && each.weight === weight) ?? ALL,
    range: data.strip ? parseRange(data.strip, parts.get("time") ?? "") : null,
    mine: parts.get("mine") === "1",
    zoom: parsePath(data, parts.get("invertedZoom") ?? parts.get("zoom") ?? ""),
    zoomInverted: parts.has("invertedZoom"),
    search: parts.get("search") ?? "",
    match: parsePath(data, parts.get("match") ?? ""),
    func: Math.max(func, 0),
  });
}
