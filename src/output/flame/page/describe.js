// Frames, functions and search results in words.
import { INLINED, KERNEL, difference } from "./data.js";
import { element, figure } from "./dom.js";
import { formatDelta, formatPercent, formatWeight, formatWithUnit } from "./format.js";

/** @import { Change, Data, Func } from "./data.js" */
/** @import { Frame, FrameTree } from "./frames.js" */
/** @import { Pair, Selection } from "./selection.js" */

/** @param {Selection} selection @param {Pair} weights @param {string} mark */
export function describeWeight(selection, { before, after }, mark) {
  const { data } = selection;
  const delta = difference(before, after);
  if (!data.metric) {
    const share = formatPercent(selection.percent(after));
    return element("span", "", figure(after, mark + formatWithUnit(after, data)), ` (${share})`);
  }
  return element(
    "span",
    "",
    "before ",
    figure(before, mark + formatWeight(before, data)),
    ", after ",
    figure(after, mark + formatWeight(after, data)),
    ", change ",
    figure(delta, (mark && "≈ ") + formatDelta(delta, data)),
  );
}

/** @param {Data} data @param {Change} change */
export const describeInterval = (data, { low, high }) =>
  low === null || high === null ? "" : `${formatDelta(low, data)} to ${formatDelta(high, data)}`;

/** @param {Data} data @param {Change} change */
export function describeVerdict({ tones }, { verdict, presence }) {
  const { slower, faster } = tones;
  const words = { slower: `▲ ${slower.name}`, faster: `▼ ${faster.name}`, same: "not significant" }[verdict];
  return element("span", verdict === "same" ? "faint" : verdict, presence ? `${words}, ${presence}` : words);
}

/** @param {Selection} selection @param {Change} change */
export function describeChange(selection, change) {
  const heading = `Function's ${change.metric} weight: `;
  const verdict = describeVerdict(selection.data, change);
  return element("p", "", heading, describeWeight(selection, change, ""), "; ", verdict);
}

/** Its name, and where it comes from. @param {Data} data @param {Func} func @param {number} flags */
export function describeFunction(data, func, flags) {
  const file = data.places[func.file];
  const facts = new Set([
    flags & INLINED ? "inlined" : "",
    flags & KERNEL ? "kernel" : "",
    data.places[func.library],
    file && func.line ? `${file}:${func.line}` : file,
  ]);
  facts.delete("");
  return [element("p", "name", func.name), element("p", "faint", [...facts].join(" · "))];
}

/** Pruning leaves the frames that remain exact, but for callers in the inverted graph.
 * @param {FrameTree} tree @param {Frame} frame */
export function describeFrameWeight({ selection, inverted }, frame) {
  const exact = !inverted || frame.depth < 2 || frame.func === selection.data.pruning?.function;
  return describeWeight(selection, frame, exact ? "" : selection.boundMark);
}

/** @param {FrameTree} tree @param {Frame} frame */
export function describeFrame(tree, frame) {
  const { selection } = tree;
  const func = selection.data.functions[frame.func];
  const [name, origin] = describeFunction(selection.data, func, frame.flags);
  const lines = [name, element("p", "", "This path: ", describeFrameWeight(tree, frame))];
  if (func.change) {
    lines.push(describeChange(selection, func.change));
  } else if (!tree.inverted && frame.ownAfter && !selection.data.metric) {
    lines.push(element("p", "", "Self: ", describeWeight(selection, { before: 0, after: frame.ownAfter }, "")));
  }
  return [...lines, origin];
}
