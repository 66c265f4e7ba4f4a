// The boxes of the graph, top-down or inverted. A frame gets its children when they are first asked
// for, so the cost follows what is drawn.
import { difference } from "./data.js";

/** @import { Bundle, Callers } from "./callers.js" */
/** @import { Tone } from "./data.js" */
/** @import { Selection } from "./selection.js" */

/**
 * @typedef {object} Frame
 * @property {number} func
 * @property {number} flags
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {number} width
 * @property {number} before
 * @property {number} after
 * @property {number} node Top-down.
 * @property {Bundle | null} bundle Inverted.
 * @property {Frame[] | null} children Widest first.
 */

/** A frame with less than this much of its function's change is drawn paler. */
const MAJOR_PART = 0.25;
/** About what a window shows: so many rows, of frames with this part of the width. */
const FIRST_ROWS = 40;
const VISIBLE_PART = 1 / 2000;

/** @param {Float64Array} amounts By leaf. @param {Int32Array} leaves @param {Bundle} bundle */
function sumBundle(amounts, leaves, { first, count }) {
  let sum = 0;
  for (let i = first; i < first + count; i++) sum += amounts[leaves[i]];
  return sum;
}

/** The functions from the first row down to the frame. @param {Frame} frame */
export function pathOf(frame) {
  const path = [];
  for (let at = frame; at.parent; at = at.parent) path.push(at.func);
  return path.reverse();
}

export class FrameTree {
  /** @param {Selection} selection @param {Callers | null} callers Makes it inverted. */
  constructor(selection, callers) {
    this.selection = selection;
    this.callers = callers;
    this.inverted = callers !== null;
    this.root = this.#frameOfNode(null, 0);
    this.root.bundle = callers && callers.root;
  }

  /** @param {Frame | null} parent @param {number} node @returns {Frame} */
  #frameOfNode(parent, node) {
    const { tree, total } = this.selection;
    return {
      func: tree.func[node],
      flags: tree.flags[node],
      parent,
      depth: parent ? parent.depth + 1 : 0,
      width: total.width[node],
      before: total.before ? total.before[node] : 0,
      after: total.after[node],
      node,
      bundle: null,
      children: null,
    };
  }

  /** @param {Frame} frame */
  childrenOf(frame) {
    frame.children ??= (this.callers ? this.#callersOf(frame, this.callers) : this.#calleesOf(frame)).sort(
      (a, b) => b.width - a.width || a.func - b.func,
    );
    return frame.children;
  }

  /** @param {Frame} frame */
  #calleesOf(frame) {
    const { tree, total } = this.selection;
    const children = [];
    for (let node = frame.node + 1; node < tree.end[frame.node]; node = tree.end[node])
      if (total.width[node] > 0) children.push(this.#frameOfNode(frame, node));
    return children;
  }

  /** @param {Frame} parent @param {Callers} callers */
  #callersOf(parent, callers) {
    const { own } = this.selection;
    const whole = parent.bundle ?? callers.root;
    /** @type {Frame[]} */
    const children = [];
    for (const bundle of callers.of(whole)) {
      let { width, before, after } = parent;
      if (bundle.count !== whole.count) {
        width = sumBundle(own.width, callers.leaves, bundle);
        before = own.before ? sumBundle(own.before, callers.leaves, bundle) : 0;
        after = own.after === own.width ? width : sumBundle(own.after, callers.leaves, bundle);
      }
      const { func, flags } = bundle;
      const depth = parent.depth + 1;
      if (!width) continue;
      children.push({ func, flags, parent, depth, width, before, after, node: 0, bundle, children: null });
    }
    return children;
  }

  /** Finds the frames of the picture without a zoom, before it is asked for. */
  *growAhead() {
    const least = this.root.width * VISIBLE_PART;
    for (let depth = 0, row = [this.root]; depth < FIRST_ROWS; depth++) {
      row = row.flatMap((frame) => this.childrenOf(frame).filter(({ width }) => width >= least));
      yield;
    }
  }

  /** The deepest frame along a path of functions. @param {number[]} path */
  follow(path) {
    let frame = this.root;
    for (const func of path) {
      const child = this.childrenOf(frame).find((each) => each.func === func);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /** The part of a frame that is its function's self weight. @param {Frame} frame */
  selfOf(frame) {
    if (this.inverted) return frame.depth === 1 ? frame : { before: 0, after: 0 };
    const { tree, own } = this.selection;
    let low = 0;
    for (let high = tree.leafNode.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (tree.leafNode[middle] < frame.node) low = middle + 1;
      else high = middle;
    }
    if (tree.leafNode[low] !== frame.node) return { before: 0, after: 0 };
    return { before: own.before ? own.before[low] : 0, after: own.after[low] };
  }
}

/** The same rule as palette_tone in palette.c. @param {FrameTree} tree @param {Frame} frame @returns {Tone} */
export function toneOf(tree, frame) {
  const { change } = tree.selection.data.functions[frame.func];
  if (!change || change.verdict === "same") return "same";
  const { before, after } = change.metric === "total" ? frame : tree.selfOf(frame);
  const part = difference(before, after) / change.delta;
  return part >= MAJOR_PART ? change.verdict : part > 0 ? `${change.verdict}Part` : "same";
}
