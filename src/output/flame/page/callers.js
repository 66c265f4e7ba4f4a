// The shape of the inverted graph. It does not depend on weights, so it serves every selection.
import { INLINED, KERNEL } from "./stacks.js";

/** @import { Tree } from "./stacks.js" */

/**
 * @typedef {object} Bundle The stacks that end in the same functions.
 * @property {number} func
 * @property {number} flags
 * @property {number} first Its leaves are consecutive, and are split among its callers in place.
 * @property {number} count
 * @property {Bundle[] | null} callers
 */

/** Bundles of fewer stacks are quick to split on demand. */
const CROWDED = 200;
const LEVELS_AHEAD = 100;

export class Callers {
  /** @param {Tree} tree @param {number} functionCount */
  constructor(tree, functionCount) {
    this.tree = tree;
    const count = tree.leafNode.length;
    this.leaves = new Int32Array(count);
    for (let leaf = 0; leaf < count; leaf++) this.leaves[leaf] = leaf;
    /** For each of `leaves`, the node that it will visit next. */
    this.cursors = tree.leafNode.slice();
    this.scratch = [0, 1, 2].map(() => new Int32Array(count));
    /** These two are by function, and zero between splits. */
    this.counts = new Int32Array(functionCount);
    this.missingFlags = new Uint8Array(functionCount);
    /** @type {Bundle} */
    this.root = { func: 0, flags: 0, first: 0, count, callers: null };
  }

  /** @param {Bundle} bundle */
  of(bundle) {
    return (bundle.callers ??= this.#split(bundle.first, bundle.first + bundle.count));
  }

  /** Steps each cursor up, and returns the functions that they left. @param {number} first @param {number} end */
  #step(first, end) {
    const { func, parent, flags } = this.tree;
    const { cursors, counts, missingFlags } = this;
    const left = this.scratch[0];
    const found = [];
    for (let i = first; i < end; i++) {
      const node = cursors[i];
      const id = (left[i] = func[node]);
      if (counts[id]++ === 0) found.push(id);
      missingFlags[id] |= ~flags[node];
      cursors[i] = parent[node];
    }
    return found;
  }

  /** `counts` has where each function's leaves go. @param {number} first @param {number} end */
  #deal(first, end) {
    const { leaves, cursors, counts } = this;
    const [left, oldLeaves, oldCursors] = this.scratch;
    oldLeaves.set(leaves.subarray(first, end), first);
    oldCursors.set(cursors.subarray(first, end), first);
    for (let i = first; i < end; i++) {
      const to = counts[left[i]]++;
      leaves[to] = oldLeaves[i];
      cursors[to] = oldCursors[i];
    }
  }

  /** @param {number} first @param {number} end */
  #split(first, end) {
    const { counts, missingFlags } = this;
    const found = this.#step(first, end);
    let next = first;
    const callers = found.map((func) => {
      const flags = ~missingFlags[func] & (INLINED | KERNEL);
      const bundle = { func, flags, first: next, count: counts[func], callers: null };
      counts[func] = next;
      next += bundle.count;
      return bundle;
    });
    // Most frames have one caller, and then the leaves keep their order.
    if (found.length > 1) this.#deal(first, end);
    for (const func of found) counts[func] = missingFlags[func] = 0;
    return callers.filter((bundle) => bundle.func !== 0);
  }

  /** Splits the crowded bundles, level by level. */
  *splitAhead() {
    let level = [this.root];
    for (let depth = 0; depth < LEVELS_AHEAD && level.length; depth++) {
      const next = [];
      for (const bundle of level) {
        for (const caller of this.of(bundle)) if (caller.count >= CROWDED) next.push(caller);
        yield;
      }
      level = next;
    }
  }
}
