// Frames and functions in words.
import { difference, labelOf } from "./data.js";
import { element, figure } from "./dom.js";
import { formatDelta, formatPercent, formatRelative, formatWeight, formatWithUnit } from "./format.js";
import { INLINED, KERNEL } from "./stacks.js";

/** @import { Change, Data } from "./data.js" */
/** @import { Frame, FrameTree } from "./frames.js" */
/** @import { Pair, Scale, Selection } from "./selection.js" */

/** @param {Selection} selection @param {Pair} weights @param {string} mark */
export function describeWeight(selection, { before, after }, mark) {
  const { scale } = selection;
  if (!scale.metric) {
    const share = formatPercent(selection.percent(after));
    return element("span", "", figure(after, mark + formatWithUnit(after, scale)), ` (${share})`);
  }
  const delta = difference(before, after);
  const relative = formatRelative({ before, after });
  return element(
    "span",
    "",
    figure(before, mark + formatWeight(before, scale)),
    " → ",
    figure(after, mark + formatWithUnit(after, scale)),
    ", ",
    figure(delta, (mark && "≈ ") + formatDelta(delta, scale)),
    relative && ` (${relative})`,
  );
}

/** @param {Scale} scale @param {Change} change */
export const describeInterval = (scale, { low, high }) =>
  low === null || high === null ? "" : `${formatDelta(low, scale)} to ${formatDelta(high, scale)}`;

/** @param {Data} data @param {Change} change */
export function describeVerdict({ tones }, { verdict, presence }) {
  const { slower, faster } = tones;
  const words = { slower: `▲ ${slower.name}`, faster: `▼ ${faster.name}`, same: "not significant" }[verdict];
  return element("span", verdict === "same" ? "faint" : verdict, presence ? `${words}, ${presence}` : words);
}

/** A function's change is not that of any one of its frames, so it says what it is of.
 * @param {Selection} selection @param {Change} change */
export function describeChange(selection, change) {
  if (!change.before && !change.after) return element("p", "", `The function has no ${change.metric} weight.`);
  const heading = `The function on all paths, ${change.metric === "self" ? "without" : "with"} its callees: `;
  const verdict = describeVerdict(selection.data, change);
  return element("p", "", heading, describeWeight(selection, change, ""), "; ", verdict);
}

/** What a name stands for that is no function's; or "". @param {Data} data @param {number} id */
export function explainName(data, id) {
  const { name } = data.functions[id];
  if (id === data.pruning?.function) return "frames that were left out to keep this page small";
  if (name === "[other]") return "stacks in which every function is hidden";
  if (name === "[waiting]") return "asleep, with no stack to show where";
  if (/^0x0+$/.test(name)) return "no real address: the stack could not be followed further";
  return /^0x[\da-f]+$/.test(name) ? "an address without a symbol" : "";
}

/** Its label, and where it comes from. @param {Data} data @param {number} id @param {number} flags */
export function describeFunction(data, id, flags) {
  const func = data.functions[id];
  const file = data.places[func.file];
  const facts = new Set([
    explainName(data, id),
    flags & INLINED ? "inlined" : "",
    flags & KERNEL ? "kernel" : "",
    data.places[func.library],
    file && func.line ? `${file}:${func.line}` : file,
  ]);
  facts.delete("");
  const origin = element("div", "faint", element("p", "", [...facts].join(" · ")));
  if (!labelOf(func).includes(func.name)) origin.prepend(element("p", "full-name", func.name));
  return [element("p", "name", labelOf(func)), origin];
}

/** Pruning leaves the frames that remain exact, but for callers in the inverted graph and under --mine.
 * @param {FrameTree} tree @param {Frame} frame */
export function describeFrameWeight({ selection, inverted }, frame) {
  const exact = !frame.depth || frame.func === selection.data.pruning?.function;
  const mark = inverted && frame.depth > 1 ? selection.boundMark : selection.selfMark;
  return describeWeight(selection, frame, exact ? "" : mark);
}

/** @param {FrameTree} tree @param {Frame} frame */
export function describeFrame(tree, frame) {
  const { selection } = tree;
  const { change } = selection.data.functions[frame.func];
  const [name, origin] = describeFunction(selection.data, frame.func, frame.flags);
  const lines = [name, element("p", "", "This path: ", describeFrameWeight(tree, frame))];
  const self = tree.selfOf(frame);
  if (!tree.inverted && (self.before || self.after))
    lines.push(element("p", "", "Self: ", describeWeight(selection, self, selection.selfMark)));
  if (change) lines.push(describeChange(selection, change));
  return [...lines, origin];
}
