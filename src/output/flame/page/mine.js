// The tree that --mine leaves: other code is hidden, and its weight goes to its nearest own caller.
import { NESTED, makeIndexes, markNested } from "./stacks.js";

/** @import { Data } from "./data.js" */
/** @import { Indexes, Tree } from "./stacks.js" */

const NODES_AT_ONCE = 50_000;

/** Nodes in the order they were met, with a hash table that finds a parent's child for a function. */
class MergedNodes {
  count = 1;

  /** @param {number} most */
  constructor(most) {
    this.func = new Int32Array(most);
    this.parent = new Int32Array(most);
    this.flags = new Uint8Array(most);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(most * 1.5)));
  }

  /** @param {number} parent @param {number} func @param {number} flags */
  child(parent, func, flags) {
    const { slots } = this;
    const mixed = Math.imul(parent, 0x9e3779b1) ^ Math.imul(func, 0x85ebca6b);
    let at = (mixed ^ (mixed >>> 15)) & (slots.length - 1);
    while (slots[at] && (this.parent[slots[at]] !== parent || this.func[slots[at]] !== func))
      at = (at + 1) & (slots.length - 1);
    if (!slots[at]) {
      slots[at] = this.count;
      this.parent[this.count] = parent;
      this.func[this.count] = func;
      this.flags[this.count++] = flags;
    }
    this.flags[slots[at]] &= flags;
    return slots[at];
  }

  /** Returns the tree's nodes in depth-first order, and the place there of each of these.
   * @param {number} functionCount */
  order(functionCount) {
    const { count } = this;
    const sizes = new Int32Array(count).fill(1);
    for (let node = count - 1; node > 0; node--) sizes[this.parent[node]] += sizes[node];
    const [place, next, parent, end] = Array.from({ length: 4 }, () => new Int32Array(count));
    const func = makeIndexes(count, functionCount);
    const flags = new Uint8Array(count);
    [next[0], parent[0], end[0]] = [1, -1, count];
    for (let node = 1; node < count; node++) {
      const at = (place[node] = next[this.parent[node]]);
      end[at] = next[this.parent[node]] += sizes[node];
      next[node] = at + 1;
      func[at] = this.func[node];
      parent[at] = place[this.parent[node]];
      flags[at] = this.flags[node] & ~NESTED;
    }
    return { place, nodes: { func, parent, end, flags } };
  }
}

/** @param {Tree} tree @param {Uint8Array} kept @param {MergedNodes} merged @param {Int32Array} mergedNode
 * @param {number} first */
function mergeSome({ func, parent, flags }, kept, merged, mergedNode, first) {
  for (let node = first; node < Math.min(first + NODES_AT_ONCE, func.length); node++) {
    const above = mergedNode[parent[node]];
    mergedNode[node] = kept[func[node]] ? merged.child(above, func[node], flags[node]) : above;
  }
}

/** @param {Indexes} func @param {Uint8Array} kept */
function countKept(func, kept) {
  let count = 0;
  for (let node = 1; node < func.length; node++) count += kept[func[node]];
  return count;
}

/** Makes a leaf of each node that has rows. @param {Int32Array} rowNode @param {number} nodeCount */
function findLeaves(rowNode, nodeCount) {
  const leafOfNode = new Int32Array(nodeCount);
  const leafNode = new Int32Array(nodeCount);
  let leaves = 0;
  for (let row = 0; row < rowNode.length; row++) leafOfNode[rowNode[row]] = 1;
  for (let node = 0; node < nodeCount; node++) if (leafOfNode[node]) leafNode[(leafOfNode[node] = leaves++)] = node;
  return { leafNode: leafNode.subarray(0, leaves), rowLeaf: rowNode.map((node) => leafOfNode[node]) };
}

/** Pruned frames stay, since own code may be among them. @param {Data} data @param {number} id */
export const mineKeeps = (data, id) => Boolean(data.functions[id].own) || id === data.pruning?.function;

/** @param {Data} data @param {Tree} tree @returns {Generator<void, Tree>} */
export function* makeOwnTree(data, tree) {
  const kept = Uint8Array.from(data.functions, (_, id) => Number(mineKeeps(data, id)));
  const merged = new MergedNodes(countKept(tree.func, kept) + 2);
  const mergedNode = new Int32Array(tree.func.length);
  for (let first = 1; first < mergedNode.length; first += NODES_AT_ONCE) {
    yield;
    mergeSome(tree, kept, merged, mergedNode, first);
  }
  const other = merged.child(0, data.other ?? 0, 0);
  const { place, nodes } = merged.order(kept.length);
  markNested(nodes, kept.length);
  yield;
  const rowNode = tree.rowLeaf.map((leaf) => place[mergedNode[tree.leafNode[leaf]] || other]);
  yield;
  return { ...nodes, ...findLeaves(rowNode, merged.count) };
}
