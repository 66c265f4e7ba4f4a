// The page's tree, rows and weights, from the encoding that page_encoding.h defines.
import { inRuns } from "./later.js";

/** @import { Data, Weight } from "./data.js" */

/**
 * @typedef {Uint16Array | Int32Array} Indexes
 *
 * @typedef {object} Tree In depth-first order: a node's descendants come before its `end`.
 * @property {Indexes} func
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Uint8Array} flags
 * @property {Int32Array} leafNode A leaf is a node in which stacks end. Ascending.
 * @property {Int32Array} rowLeaf
 *
 * @typedef {{row: number, from: number, to: number, kept: number, weight: number, duration: number}} LongSample
 *
 * @typedef {object} WeightColumn
 * @property {Float64Array} [values] By cell, once a range needs them.
 * @property {LongSample[]} longSamples
 * @property {Float64Array} whole By row, of all the time.
 * @property {boolean} signed
 */

export const INLINED = 1;
export const KERNEL = 2;
/** Inside another call of the same function. */
export const NESTED = 4;
export const FLAG_BITS = 3;
const HAS_ROWS = 4;
const RETURNS_SHIFT = 3;
const SLOTS = 256;

/** As narrow as can be, since fresh memory is most of what a load costs.
 * @param {number} length @param {number} count Of the things indexed. @returns {Indexes} */
export const makeIndexes = (length, count) => (count <= 2 ** 16 ? new Uint16Array(length) : new Int32Array(length));

class ByteReader {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer, at = 0) {
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
    this.at = at;
  }

  // Multiplies, since shifts end at 32 bits.
  varint() {
    let byte = this.bytes[this.at++];
    let value = byte & 127;
    for (let scale = 128; byte > 127; scale *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
    }
    return value;
  }

  number(factor = 1) {
    const twice = this.varint();
    if (twice !== 1) return (twice / 2) * factor;
    this.at += 8;
    return this.view.getFloat64(this.at - 8, true);
  }
}

/** @param {number} first @param {number} last @param {ByteReader} reader @param {Tree} tree
 * @param {{leaves: number}} found */
function readShapes(first, last, reader, { parent, end, flags, leafNode }, found) {
  let { leaves } = found;
  for (let node = first; node < last; node++) {
    const shape = reader.varint();
    let above = node - 1;
    for (let returns = shape >>> RETURNS_SHIFT; returns > 0; returns--) {
      end[above] = node;
      above = parent[above];
    }
    parent[node] = above;
    flags[node] = shape & (INLINED | KERNEL);
    if (shape & HAS_ROWS) leafNode[leaves++] = node;
  }
  found.leaves = leaves;
}

/** @param {number} first @param {number} last @param {ByteReader} reader @param {Tree} tree
 * @param {number[][]} callees By function: those seen so far, from place 1. */
function readFunctions(first, last, reader, { func, parent }, callees) {
  for (let node = Math.max(first, 1); node < last; node++) {
    const known = callees[func[parent[node]]];
    const place = reader.varint() || known.push(reader.varint()) - 1;
    func[node] = known[place];
  }
}

/** @param {Pick<Tree, "func" | "end" | "flags">} tree @param {number} functionCount */
export function markNested({ func, end, flags }, functionCount) {
  const openUntil = new Int32Array(functionCount);
  for (let node = 1; node < func.length; node++) {
    if (node < openUntil[func[node]]) flags[node] |= NESTED;
    else openUntil[func[node]] = end[node];
  }
}

/** @param {ByteReader} reader @param {Int32Array} rowLeaf @param {Indexes} rowSeries */
function readRows(reader, rowLeaf, rowSeries) {
  for (let row = 0, leaf = 0; row < rowLeaf.length; row++) {
    const head = reader.varint();
    rowLeaf[row] = leaf;
    rowSeries[row] = head >>> 1;
    leaf += 1 - (head & 1);
  }
}

/** @param {ByteReader} reader @param {number} count */
function readCells(reader, count) {
  const cellRow = new Int32Array(count);
  // Slot 0 is in no range of time, and slot N + 1 is the slice that starts at edge N.
  const cellSlot = new Uint8Array(count);
  for (let cell = 0, row = 0, slot = 0; cell < count; cell++) {
    const head = reader.varint();
    cellRow[cell] = row;
    cellSlot[cell] = slot += head >>> 1;
    slot *= head & 1;
    row += 1 - (head & 1);
  }
  return { cellRow, cellSlot };
}

/** Returns whether any is negative. @param {ByteReader} reader @param {Float64Array} values @param {number} factor */
function readValues(reader, values, factor) {
  let signed = false;
  for (let i = 0; i < values.length; i++) if ((values[i] = reader.number(factor)) < 0) signed = true;
  return signed;
}

/** As readValues, but adds up the cells of each row without keeping them.
 * @param {ByteReader} reader @param {Float64Array} sums @param {number} factor @param {ByteReader} cells */
function readRowSums(reader, sums, factor, cells) {
  let signed = false;
  for (let row = 0; row < sums.length; row += 1 - (cells.varint() & 1)) {
    const value = reader.number(factor);
    if (value < 0) signed = true;
    sums[row] += value;
  }
  return signed;
}

/** The part in a range, as --time cuts and rounds it.
 * @param {LongSample} sample @param {number} from @param {number} to */
function cutSample(sample, from, to) {
  const [start, end] = [Math.max(sample.from, from), Math.min(sample.to, to)];
  if (start === sample.from && end === sample.to) return sample.kept;
  const part = sample.weight * (Math.max(end - start, 0) / sample.duration);
  return Math.sign(part) * Math.round(Math.abs(part));
}

/** It multiplies by a table, since a test of each slot would be mispredicted half the time.
 * @param {number} first @param {number} end @param {Float64Array} sums By row. @param {Float64Array} values
 * @param {Int32Array} cellRow @param {Uint8Array} cellSlot @param {Float64Array} counts By slot: 1 or 0. */
function addCells(first, end, sums, values, cellRow, cellSlot, counts) {
  for (let cell = first; cell < end; cell++) sums[cellRow[cell]] += values[cell] * counts[cellSlot[cell]];
}

export class Stacks {
  /** @type {Map<Weight, WeightColumn>} */
  #columns = new Map();
  /** @type {ReturnType<typeof readCells> | undefined} */
  #cells;

  /** @param {ArrayBuffer} buffer @param {Data} data */
  constructor(buffer, { nodeCount, rowCount, cellCount, functions, series, strip }) {
    this.buffer = buffer;
    this.edges = strip?.edges ?? [];
    /** @type {Tree} */
    this.tree = {
      func: makeIndexes(nodeCount, functions.length),
      parent: new Int32Array(nodeCount),
      end: new Int32Array(nodeCount),
      flags: new Uint8Array(nodeCount),
      leafNode: new Int32Array(rowCount),
      rowLeaf: new Int32Array(rowCount),
    };
    this.rowSeries = makeIndexes(rowCount, series.length);
    this.cellCount = cellCount;
    const reader = new ByteReader(buffer);
    const found = { leaves: 0 };
    inRuns(readShapes, nodeCount, reader, this.tree, found);
    for (let open = nodeCount - 1; open >= 0; open = this.tree.parent[open]) this.tree.end[open] = nodeCount;
    this.tree.leafNode = this.tree.leafNode.subarray(0, found.leaves);
    inRuns(readFunctions, nodeCount, reader, this.tree, functions.map(() => [0]));
    markNested(this.tree, functions.length);
    readRows(reader, this.tree.rowLeaf, this.rowSeries);
    this.cellsOffset = reader.at;
  }

  /** Only a range needs them, so the first picture does not wait for them. */
  cells() {
    return (this.#cells ??= readCells(new ByteReader(this.buffer, this.cellsOffset), this.cellCount));
  }

  /** By cell. @param {Weight} weight A sliced one. */
  cellValues(weight) {
    const column = this.column(weight);
    if (!column.values) {
      column.values = new Float64Array(this.cellCount);
      readValues(new ByteReader(this.buffer, weight.offset), column.values, weight.factor);
    }
    return column.values;
  }

  /** Adds the slices from `first` up to `end` to the rows' sums.
   * @param {Float64Array} sums @param {Weight} weight @param {[first: number, end: number]} range */
  addRange(sums, weight, [first, end]) {
    const { cellRow, cellSlot } = this.cells();
    const counts = new Float64Array(SLOTS).fill(1, first + 1, end + 1);
    inRuns(addCells, this.cellCount, sums, this.cellValues(weight), cellRow, cellSlot, counts);
    for (const sample of this.column(weight).longSamples)
      sums[sample.row] += cutSample(sample, this.edges[first], this.edges[end] ?? Infinity);
    return sums;
  }

  /** @param {Weight} weight @returns {WeightColumn} */
  column(weight) {
    const known = this.#columns.get(weight);
    if (known) return known;
    const reader = new ByteReader(this.buffer, weight.offset);
    const whole = new Float64Array(this.rowSeries.length);
    const signed = weight.sliced
      ? readRowSums(reader, whole, weight.factor, new ByteReader(this.buffer, this.cellsOffset))
      : readValues(reader, whole, weight.factor);
    const longSamples = Array.from({ length: weight.longSamples }, () => ({
      row: reader.varint(),
      from: reader.number(),
      to: reader.number(),
      kept: reader.number(),
      weight: reader.number(),
      duration: reader.number(),
    }));
    for (const { row, kept } of longSamples) whole[row] += kept;
    const column = { longSamples, whole, signed: signed || longSamples.some((sample) => sample.kept < 0) };
    this.#columns.set(weight, column);
    return column;
  }
}
