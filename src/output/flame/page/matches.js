// Stepping through the matches of a search, widest first, however narrow or deep they are.
import { pathToNode } from "./zoom.js";

/** @import { FrameTree } from "./frames.js" */
/** @import { Selection } from "./selection.js" */

/** Each search takes over the list of the one before, since fresh memory costs more than filling it. */
let matchList = new Int32Array(0);

/** @param {Selection} selection @param {Uint8Array} marked */
function matchingNodes({ tree: { func }, total: { width } }, marked) {
  if (matchList.length < func.length) matchList = new Int32Array(func.length);
  const nodes = matchList;
  let count = 0;
  // Without a branch, which a search that matches half the frames would mispredict.
  for (let node = 1; node < func.length; node++) {
    nodes[count] = node;
    count += marked[func[node]] & Number(width[node] > 0);
  }
  return nodes.subarray(0, count);
}

/** The one that comes after `from`, or with a step of -1 before it; after the last comes the first. A scan, since
 * sorting a million would stall the page.
 * @param {Int32Array} items Ascending. @param {ArrayLike<number>} widths @param {number} from @param {number} step
 * @returns {number} */
function neighbour(items, widths, from, step) {
  const limit = from ? step * widths[from] : Infinity;
  let [best, widest] = [0, -Infinity];
  for (let i = step > 0 ? 0 : items.length - 1; i >= 0 && i < items.length; i += step) {
    const width = step * widths[items[i]];
    if (width > widest && (width < limit || (width === limit && step * (items[i] - from) > 0))) {
      best = items[i];
      widest = width;
    }
  }
  return best || (from && neighbour(items, widths, 0, step));
}

/** The inverted path to a function: none if it has self weight, else along the heaviest stack that holds it.
 * @param {Selection} selection @param {number} target */
function invertedPathTo({ tree, own }, target) {
  const { func, end, leafNode } = tree;
  let [best, heaviest] = [0, 0];
  for (let top = func.indexOf(target), leaf = 0; top > 0; top = func.indexOf(target, end[top])) {
    while (leafNode[leaf] < top) leaf++;
    for (; leaf < leafNode.length && leafNode[leaf] < end[top]; leaf++) {
      if (!own.width[leaf]) continue;
      if (func[leafNode[leaf]] === target) return [target];
      if (own.width[leaf] > heaviest) [best, heaviest] = [leafNode[leaf], own.width[leaf]];
    }
  }
  const path = pathToNode(tree, best).reverse();
  return path.slice(0, path.indexOf(target) + 1);
}

/** Top-down they are frames. Inverted they are functions, since no one could visit all of those frames.
 * Only the newest may be used. */
export class Matches {
  /** From 1; 0 before the first step. */
  place = 0;
  #current = 0;

  /** @param {FrameTree} frames @param {Uint8Array} marked By function. */
  constructor(frames, marked) {
    const { selection, inverted } = frames;
    this.frames = frames;
    this.marked = marked;
    this.widths = inverted ? selection.functionWeights().self : selection.total.width;
    this.items = inverted
      ? Int32Array.from([...marked.keys()].filter((id) => marked[id] && selection.holds(id)))
      : matchingNodes(selection, marked);
  }

  /** Returns the frame; null if there is none. @param {1 | -1} step */
  step(step) {
    const { frames, items } = this;
    if (!items.length) return null;
    this.#current = neighbour(items, this.widths, this.#current, step);
    this.place = step > 0 ? (this.place % items.length) + 1 : this.place > 1 ? this.place - 1 : items.length;
    const { selection, inverted } = frames;
    const at = this.#current;
    return frames.follow(inverted ? invertedPathTo(selection, at) : pathToNode(selection.tree, at));
  }
}
