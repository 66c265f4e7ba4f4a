// The weights of the chosen samples, and the figures that follow from them. As in profq's commands,
// a sample counts once for a function or a call, however deep the recursion.
import { inRuns } from "./later.js";
import { FLAG_BITS, NESTED } from "./stacks.js";

/** @import { Data, Unit, Weight, Whole } from "./data.js" */
/** @import { Indexes, Stacks, Tree } from "./stacks.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Amounts Outside a comparison, the weight is `after` and there is no `before`.
 * @property {Float64Array} width Sums of absolute weights, so that parts never exceed their whole.
 * @property {Float64Array | null} before
 * @property {Float64Array} after May be `width` itself.
 *
 * @typedef {{before: number, after: number}} Pair
 * @typedef {Pair & {func: number}} Call A caller of 0 stands for the stacks that start in the function.
 * @typedef {{self: ArrayLike<number>, total: ArrayLike<number>}} FunctionWeights
 * @typedef {{unit: Unit, metric: Data["metric"]}} Scale
 */

export const ALL = -1;

/** @type {Map<string, Float64Array>} */
const buffers = new Map();

/** Each selection takes over the large arrays of the one before, since fresh memory costs more than the sums do.
 * @param {string} purpose @param {number} length */
function reusedZeros(purpose, length) {
  const known = buffers.get(purpose);
  if (known && known.length >= length) return known.subarray(0, length).fill(0);
  const made = new Float64Array(length);
  buffers.set(purpose, made);
  return made;
}

/** @param {Stacks} stacks @param {Weight} weight @param {View["range"]} range */
function weighRows(stacks, weight, range) {
  const column = stacks.column(weight);
  return range ? stacks.addRange(reusedZeros("rows", column.whole.length), weight, range) : column.whole;
}

/** Adds rows to their leaves. @param {number} first @param {number} end @param {Float64Array} sums
 * @param {Float64Array} weights By row. @param {boolean} absolute @param {Int32Array} rowLeaf
 * @param {Indexes} rowSeries @param {Float64Array} chosen By series: 1 or 0. */
function addRows(first, end, sums, weights, absolute, rowLeaf, rowSeries, chosen) {
  for (let row = first; row < end; row++)
    sums[rowLeaf[row]] += chosen[rowSeries[row]] * (absolute ? Math.abs(weights[row]) : weights[row]);
}

/** @param {number} first @param {number} end @param {Float64Array} total @param {Float64Array} own
 * @param {Int32Array} leafNode */
function placeLeaves(first, end, total, own, leafNode) {
  for (let leaf = first; leaf < end; leaf++) total[leafNode[leaf]] = own[leaf];
}

/** Counts from the last node. @param {number} first @param {number} end @param {Float64Array} total
 * @param {Float64Array} areas @param {Int32Array} parent @param {Indexes} func @param {Uint8Array} flags */
function addToParents(first, end, total, areas, parent, func, flags) {
  for (let node = total.length - 1 - first, left = end - first; left > 0; node--, left--) {
    const amount = total[node];
    total[parent[node]] += amount;
    areas[(func[node] << FLAG_BITS) | flags[node]] += amount;
  }
}

/** From the amounts of leaves to those of nodes, and in the same pass to the areas of functions.
 * @param {Tree} tree @param {Float64Array} own @param {number} count @param {keyof Amounts} kind */
function rollUp({ func, flags, parent, leafNode }, own, count, kind) {
  const total = reusedZeros(`${kind} by node`, parent.length);
  const areas = reusedZeros(`${kind} areas`, count << FLAG_BITS);
  inRuns(placeLeaves, own.length, total, own, leafNode);
  inRuns(addToParents, total.length - 1, total, areas, parent, func, flags);
  return { total, areas };
}

/** @param {Tree} tree @param {Float64Array} own @param {number} count */
function sumSelves({ func, leafNode }, own, count) {
  const self = new Float64Array(count);
  for (let leaf = 0; leaf < own.length; leaf++) self[func[leafNode[leaf]]] += own[leaf];
  return self;
}

/** By function. @param {Float64Array} areas */
function sumTotals(areas) {
  const total = new Float64Array(areas.length >> FLAG_BITS);
  for (let at = 0; at < areas.length; at++) if (!(at & NESTED)) total[at >> FLAG_BITS] += areas[at];
  return total;
}

/** By function. @param {Tree} tree @param {Float64Array} amounts @param {number} target @param {number} count */
function sumCalls({ func, parent, end }, amounts, target, count) {
  const [callers, callees] = [new Float64Array(count), new Float64Array(count)];
  const [callerOpen, calleeOpen] = [new Int32Array(count), new Int32Array(count)];
  // Nothing outside the function's own subtrees matters, and indexOf skips that quickly.
  for (let top = func.indexOf(target); top > 0; top = func.indexOf(target, end[top])) {
    for (let node = top; node < end[top]; node++) {
      const caller = func[parent[node]];
      const callee = func[node];
      if (callee === target && node >= callerOpen[caller]) {
        callerOpen[caller] = end[node];
        callers[caller] += amounts[node];
      }
      if (caller === target && node >= calleeOpen[callee]) {
        calleeOpen[callee] = end[node];
        callees[callee] += amounts[node];
      }
    }
  }
  return { callers, callees };
}

/** @param {Whole} whole @param {number} target @param {number} count */
function wholeCalls(whole, target, count) {
  const [callers, callees] = [new Float64Array(count), new Float64Array(count)];
  for (const [caller, callee, weight] of whole.calls) {
    if (callee === target) callers[caller] += weight;
    if (caller === target) callees[callee] += weight;
  }
  return { callers, callees };
}

/** @param {Float64Array | undefined} before @param {Float64Array} after @returns {Call[]} */
function rankCalls(before, after) {
  const calls = [];
  for (let func = 0; func < after.length; func++)
    if (before?.[func] || after[func]) calls.push({ func, before: before?.[func] ?? 0, after: after[func] });
  return calls.sort((a, b) => Math.abs(b.after) - Math.abs(a.after) || b.before - a.before || a.func - b.func);
}

/** Only the newest may be used. */
export class Selection {
  /** @type {Partial<Record<keyof Pair, FunctionWeights>>} */
  #functionWeights = {};

  /** @param {Data} data @param {Stacks} stacks @param {Tree} tree @param {View} view */
  constructor(data, stacks, tree, view) {
    this.data = data;
    this.tree = tree;
    this.weight = data.weights[data.metric ? 1 : view.weight];
    /** @type {Scale} */
    this.scale = { unit: this.weight.unit, metric: data.metric };
    this.signed = (data.metric ? data.weights : [this.weight]).some((weight) => stacks.column(weight).signed);
    /** @type {Amounts} By leaf. */
    this.own = this.#weighLeaves(stacks, view);
    const count = data.functions.length;
    const width = rollUp(tree, this.own.width, count, "width");
    const before = this.own.before && rollUp(tree, this.own.before, count, "before");
    const after = this.own.after === this.own.width ? width : rollUp(tree, this.own.after, count, "after");
    /** @type {Amounts} By node, with its descendants. */
    this.total = { width: width.total, before: before && before.total, after: after.total };
    /** @type {Amounts} The sums of those, by function << FLAG_BITS | flags. */
    this.areas = { width: width.areas, before: before && before.areas, after: after.areas };

    this.isWhole = view.thread === ALL && !view.range && view.evidence === ALL;
    this.hidesOthers = view.mine;
    /** Whether totals and calls come from the page's own list of them. */
    this.usesWhole = this.isWhole && !view.mine && Boolean(this.weight.whole);
    const pruned = data.pruning?.function;
    this.prunedWidth = pruned ? sumTotals(width.areas)[pruned] : 0;
    /** Goes before a figure that misses pruned frames. */
    this.boundMark = !this.prunedWidth ? "" : this.signed ? "≈ " : "≥ ";
    /** These go before the totals of functions and calls, and before self weights. */
    this.figureMark = this.usesWhole ? "" : this.boundMark;
    this.selfMark = view.mine ? this.boundMark : "";
  }

  /** @param {Stacks} stacks @param {View} view @returns {Amounts} */
  #weighLeaves(stacks, { thread, evidence, range, side }) {
    const { data } = this;
    const chosen = Float64Array.from(data.series, ([itsThread, findings]) =>
      Number((thread === ALL || thread === itsThread) && (evidence === ALL || (findings >> evidence) & 1)),
    );
    /** @param {Float64Array} sums @param {Float64Array} weights @param {boolean} absolute */
    const add = (sums, weights, absolute) => {
      inRuns(addRows, weights.length, sums, weights, absolute, this.tree.rowLeaf, stacks.rowSeries, chosen);
      return sums;
    };
    const zeros = (/** @type {string} */ kind) => reusedZeros(`${kind} by leaf`, this.tree.leafNode.length);
    const sides = (data.metric ? data.weights : [this.weight]).map((weight) => weighRows(stacks, weight, range));
    const width = zeros("width");
    for (const weights of side === ALL ? sides : [sides[side]]) add(width, weights, true);
    if (!data.metric && !this.signed) return { width, before: null, after: width };
    const before = data.metric && add(zeros("before"), sides[0], false);
    return { width, before, after: add(zeros("after"), sides[sides.length - 1], false) };
  }

  /** @param {number} weight */
  percent(weight) {
    const whole = this.weight.base || this.total.width[0];
    return whole > 0 ? (100 * weight) / whole : 0;
  }

  /** @param {keyof Pair} side */
  #whole(side) {
    return this.usesWhole ? (side === "before" ? this.data.weights[0] : this.weight).whole : undefined;
  }

  /** By function. @param {keyof Pair} side @returns {FunctionWeights} */
  functionWeights(side = "after") {
    const count = this.data.functions.length;
    return (this.#functionWeights[side] ??= {
      self: sumSelves(this.tree, this.own[side] ?? this.own.after, count),
      total: this.#whole(side)?.total ?? sumTotals(this.areas[side] ?? this.areas.after),
    });
  }

  /** @param {number} func @param {keyof FunctionWeights} kind @returns {Pair} */
  weightOf(func, kind) {
    const before = this.data.metric ? this.functionWeights("before")[kind][func] : 0;
    return { before, after: this.functionWeights()[kind][func] };
  }

  /** Whether any of the chosen samples has the function. @param {number} func */
  holds(func) {
    if (this.data.metric) return true;
    const { self, total } = this.functionWeights();
    return Boolean(total[func] || self[func]);
  }

  /** @param {number} target */
  calls(target) {
    const count = this.data.functions.length;
    /** @param {keyof Pair} side */
    const of = (side) => {
      const [whole, amounts] = [this.#whole(side), this.total[side]];
      if (!amounts) return null;
      return whole ? wholeCalls(whole, target, count) : sumCalls(this.tree, amounts, target, count);
    };
    const [before, after] = [of("before"), /** @type {ReturnType<typeof sumCalls>} */ (of("after"))];
    return { callers: rankCalls(before?.callers, after.callers), callees: rankCalls(before?.callees, after.callees) };
  }

  /** The weight of the samples that hold a marked function, and of the pruned ones that might.
   * @param {Uint8Array} marked By function. @returns {Pair & {unknown: number}} */
  matchedWeight(marked) {
    const { func, end } = this.tree;
    const { width, before, after } = this.total;
    const pruned = this.data.pruning?.function ?? -1;
    const sum = { before: 0, after: 0, unknown: 0 };
    for (let node = 1, prunedUntil = 0; node < func.length; node++) {
      if (marked[func[node]]) {
        sum.before += before ? before[node] : 0;
        sum.after += after[node];
        sum.unknown -= node < prunedUntil ? width[node] : 0;
        node = end[node] - 1;
      } else if (func[node] === pruned) {
        sum.unknown += width[node];
        prunedUntil = end[node];
      }
    }
    return sum;
  }
}
