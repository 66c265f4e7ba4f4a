// The page's tree, rows and weights, from the encoding that page_stacks.h defines.

/** @import { Data, Weight } from "./data.js" */

/**
 * @typedef {object} Tree In depth-first order: a node's descendants come before its `end`.
 * @property {Int32Array} func
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Uint8Array} flags
 * @property {Int32Array} leafNode A leaf is a node in which stacks end. Ascending.
 * @property {Int32Array} rowLeaf
 * @property {Int32Array} [outermost] Kept by outermostCalls.
 *
 * @typedef {{row: number, from: number, to: number, kept: number, weight: number, duration: number}} LongSample
 *
 * @typedef {object} WeightColumn
 * @property {Float64Array} values By cell if the weight is sliced, and else by row.
 * @property {LongSample[]} longSamples
 * @property {Float64Array} whole By row, of all the time.
 * @property {boolean} signed
 */

export const INLINED = 1;
export const KERNEL = 2;
const HAS_ROWS = 4;
const RETURNS_SHIFT = 3;
const SLOTS = 256;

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

/** Returns the number of leaves. @param {ByteReader} reader @param {Tree} tree */
function readShapes(reader, { parent, end, flags, leafNode }) {
  const count = parent.length;
  let leaves = 0;
  end.fill(count);
  for (let node = 0; node < count; node++) {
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
  return leaves;
}

/** @param {ByteReader} reader @param {Tree} tree @param {number} functionCount */
function readFunctions(reader, { func, parent }, functionCount) {
  const callees = Array.from({ length: functionCount }, () => [0]);
  for (let node = 1; node < func.length; node++) {
    const known = callees[func[parent[node]]];
    const place = reader.varint() || known.push(reader.varint()) - 1;
    func[node] = known[place];
  }
}

/** @param {ByteReader} reader @param {Int32Array} rowLeaf @param {Int32Array} rowSeries */
function readRows(reader, rowLeaf, rowSeries) {
  for (let row = 0, leaf = 0; row < rowLeaf.length; row++) {
    const head = reader.varint();
    rowLeaf[row] = leaf;
    rowSeries[row] = head >>> 1;
    leaf += 1 - (head & 1);
  }
}

/** @param {ByteReader} reader @param {Int32Array} cellRow @param {Uint8Array} cellSlot */
function readCells(reader, cellRow, cellSlot) {
  for (let cell = 0, row = 0, slot = 0; cell < cellRow.length; cell++) {
    const head = reader.varint();
    cellRow[cell] = row;
    cellSlot[cell] = slot += head >>> 1;
    slot *= head & 1;
    row += 1 - (head & 1);
  }
}

/** Returns whether any is negative. @param {ByteReader} reader @param {Float64Array} values @param {number} factor */
function readValues(reader, values, factor) {
  let signed = false;
  for (let i = 0; i < values.length; i++) if ((values[i] = reader.number(factor)) < 0) signed = true;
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
 * @param {Float64Array} sums By row. @param {Stacks} stacks @param {Float64Array} values
 * @param {Float64Array} counts By slot: 1 or 0. */
function addCells(sums, { cellRow, cellSlot }, values, counts) {
  for (let cell = 0; cell < values.length; cell++) sums[cellRow[cell]] += values[cell] * counts[cellSlot[cell]];
}

export class Stacks {
  /** @type {Map<Weight, WeightColumn>} */
  #columns = new Map();

  /** @param {ArrayBuffer} buffer @param {Data} data */
  constructor(buffer, { nodeCount, rowCount, cellCount, functions, strip }) {
    this.buffer = buffer;
    this.edges = strip?.edges ?? [];
    /** @type {Tree} */
    this.tree = {
      func: new Int32Array(nodeCount),
      parent: new Int32Array(nodeCount),
      end: new Int32Array(nodeCount),
      flags: new Uint8Array(nodeCount),
      leafNode: new Int32Array(rowCount),
      rowLeaf: new Int32Array(rowCount),
    };
    this.rowSeries = new Int32Array(rowCount);
    this.cellRow = new Int32Array(cellCount);
    /** Slot 0 is in no range of time, and slot N + 1 is the slice that starts at edge N. */
    this.cellSlot = new Uint8Array(cellCount);
    const reader = new ByteReader(buffer);
    this.tree.leafNode = this.tree.leafNode.subarray(0, readShapes(reader, this.tree));
    readFunctions(reader, this.tree, functions.length);
    readRows(reader, this.tree.rowLeaf, this.rowSeries);
    readCells(reader, this.cellRow, this.cellSlot);
  }

  /** Adds the slices from `first` up to `end` to the rows' sums. Slice -1 is what came before the first edge.
   * @param {Float64Array} sums @param {Pick<WeightColumn, "values" | "longSamples">} column
   * @param {[first: number, end: number]} range */
  addRange(sums, { values, longSamples }, [first, end]) {
    addCells(sums, this, values, new Float64Array(SLOTS).fill(1, first + 1, end + 1));
    for (const sample of longSamples)
      sums[sample.row] += cutSample(sample, this.edges[first] ?? -Infinity, this.edges[end] ?? Infinity);
    return sums;
  }

  /** @param {Weight} weight */
  column(weight) {
    const known = this.#columns.get(weight);
    if (known) return known;
    const reader = new ByteReader(this.buffer, weight.offset);
    const values = new Float64Array((weight.sliced ? this.cellRow : this.rowSeries).length);
    const signed = readValues(reader, values, weight.factor);
    const longSamples = Array.from({ length: weight.longSamples }, () => ({
      row: reader.varint(),
      from: reader.number(),
      to: reader.number(),
      kept: reader.number(),
      weight: reader.number(),
      duration: reader.number(),
    }));
    const whole = weight.sliced
      ? this.addRange(new Float64Array(this.rowSeries.length), { values, longSamples }, [-1, this.edges.length])
      : values;
    const column = { values, longSamples, whole, signed: signed || longSamples.some((sample) => sample.kept < 0) };
    this.#columns.set(weight, column);
    return column;
  }
}
