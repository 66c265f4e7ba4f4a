// Stepping through the matches of a search, widest first, however narrow or deep they are.
import { pathToNode } from "./zoom.js";

/** @import { FrameTree } from "./frames.js" */
/** @import { Selection } from "./selection.js" */

/** @param {Selection} selection @param {Uint8Array} marked */
function matchingNodes({ tree: { func }, total: { width } }, marked) {
  const nodes = new Int32Array(func.length);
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
  let [best, heaviest, heldUntil, node] = [0, 0, 0, 0];
  for (let leaf = 0; leaf < leafNode.length; leaf++) {
    for (; node <= leafNode[leaf]; node++) if (func[node] === target && node >= heldUntil) heldUntil = end[node];
    if (leafNode[leaf] >= heldUntil || !own.width[leaf]) continue;
    if (func[leafNode[leaf]] === target) return [target];
    if (own.width[leaf] > heaviest) [best, heaviest] = [leafNode[leaf], own.width[leaf]];
  }
  const path = pathToNode(tree, best).reverse();
  return path.slice(0, path.indexOf(target) + 1);
}

/** Top-down they are frames. Inverted they are functions, since no one could visit all of those frames. */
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
