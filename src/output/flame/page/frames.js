// The boxes of the graph, top-down or inverted. A frame gets its children when they are first asked
// for, so the cost follows what is drawn.
import { INLINED, KERNEL, difference } from "./data.js";

/** @import { Data, Tone } from "./data.js" */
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
 * @property {number} ownBefore The part that is the function's self weight.
 * @property {number} ownAfter
 * @property {number} first Top-down, its node; inverted, its first cursor.
 * @property {number} count Of its cursors.
 * @property {Frame[] | null} children Widest first.
 */

/** A frame with less than this much of its function's change is drawn paler. */
const MAJOR_PART = 0.25;

/** @param {Frame | null} parent @param {number} func @returns {Frame} */
function newFrame(parent, func) {
  return {
    func,
    flags: parent ? INLINED | KERNEL : 0,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    width: 0,
    before: 0,
    after: 0,
    ownBefore: 0,
    ownAfter: 0,
    first: 0,
    count: 0,
    children: null,
  };
}

export class FrameTree {
  /** @param {Selection} selection @param {boolean} inverted */
  constructor(selection, inverted) {
    this.selection = selection;
    this.inverted = inverted;
    const { width, before, after } = selection.total;
    this.root = { ...newFrame(null, 0), width: width[0], before: before[0], after: after[0] };

    // Inverted, each stack has a cursor: its innermost node, and the node that it will visit next.
    // The cursors of a frame are consecutive, and are split among its children in place.
    const { rowNode } = selection.stacks;
    this.leaves = rowNode.subarray(0, inverted ? rowNode.length : 0).slice();
    for (let row = 0; row < this.leaves.length; row++)
      if (rowNode[row] !== rowNode[row - 1]) this.leaves[this.root.count++] = rowNode[row];
    this.cursors = this.leaves.slice(0, this.root.count);
    /** @type {(Frame | null)[]} Empty between expansions. */
    this.childOfFunction = selection.data.functions.map(() => null);
  }

  /** @param {Frame} frame */
  childrenOf(frame) {
    frame.children ??= (this.inverted ? this.#callers(frame) : this.#callees(frame))
      .filter((child) => child.width > 0)
      .sort((a, b) => b.width - a.width || a.func - b.func);
    return frame.children;
  }

  /** @param {Frame} frame */
  #callees(frame) {
    const { stacks, own, total } = this.selection;
    const children = [];
    for (let node = frame.first + 1; node < stacks.end[frame.first]; node = stacks.end[node]) {
      const child = newFrame(frame, stacks.func[node]);
      child.flags &= stacks.flags[node];
      child.width = total.width[node];
      child.before = total.before[node];
      child.after = total.after[node];
      child.ownBefore = own.before[node];
      child.ownAfter = own.after[node];
      child.first = node;
      children.push(child);
    }
    return children;
  }

  /** @param {Frame} frame */
  #callers(frame) {
    const { stacks, own } = this.selection;
    const { leaves, cursors, childOfFunction } = this;
    const { metric, signed } = this.selection.data;
    const children = [];
    for (let i = frame.first; i < frame.first + frame.count; i++) {
      const node = cursors[i];
      if (!node) continue;
      let child = childOfFunction[stacks.func[node]];
      if (!child) {
        child = childOfFunction[stacks.func[node]] = newFrame(frame, stacks.func[node]);
        children.push(child);
      }
      child.flags &= stacks.flags[node];
      child.width += own.width[leaves[i]];
      child.count++;
      if (!metric && !signed) continue;
      child.before += own.before[leaves[i]];
      child.after += own.after[leaves[i]];
    }
    this.#handDownCursors(frame, children);
    for (const child of children) {
      childOfFunction[child.func] = null;
      if (!metric && !signed) child.after = child.width;
      if (frame.parent) continue;
      child.ownBefore = child.before;
      child.ownAfter = child.after;
    }
    return children;
  }

  /** @param {Frame} frame @param {Frame[]} children */
  #handDownCursors({ first, count }, children) {
    const { func, parent } = this.selection.stacks;
    // Most frames have one caller, and then the cursors keep their order.
    if (children[0]?.count === count) {
      children[0].first = first;
      for (let i = first; i < first + count; i++) this.cursors[i] = parent[this.cursors[i]];
      return;
    }
    const leaves = this.leaves.slice(first, first + count);
    const cursors = this.cursors.slice(first, first + count);
    let next = first;
    for (const child of children) {
      child.first = next;
      next += child.count;
      child.count = 0;
    }
    for (let i = 0; i < count; i++) {
      const child = this.childOfFunction[func[cursors[i]]];
      if (!child) continue;
      this.leaves[child.first + child.count] = leaves[i];
      this.cursors[child.first + child.count++] = parent[cursors[i]];
    }
  }
}

/** The same rule as palette_tone in palette.c. @param {Data} data @param {Frame} frame @returns {Tone} */
export function toneOf(data, frame) {
  const { change } = data.functions[frame.func];
  if (!change || change.verdict === "same") return "same";
  const delta =
    change.metric === "total" ? difference(frame.before, frame.after) : difference(frame.ownBefore, frame.ownAfter);
  const part = delta / change.delta;
  return part >= MAJOR_PART ? change.verdict : part > 0 ? `${change.verdict}Part` : "same";
}
