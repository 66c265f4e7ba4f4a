// What profq put into the page: page_data.c writes the JSON, and path_tree.h defines the stacks.

/**
 * @typedef {object} Change How a function differs between the two sides of a comparison.
 * @property {"self" | "total"} metric A caller that explains a change has its total, whatever was compared.
 * @property {number} before
 * @property {number} after
 * @property {number} delta
 * @property {number | null} low
 * @property {number | null} high
 * @property {"same" | "slower" | "faster"} verdict
 * @property {"new" | "vanished" | null} presence
 *
 * @typedef {object} Func Numbered in order of name, or in a comparison of importance.
 * @property {string} name
 * @property {string} [label] Where it differs from the name.
 * @property {string} [caption] For its frames, where it differs from the label.
 * @property {number} library An index into `places`, as is `file`.
 * @property {number} file
 * @property {number} line
 * @property {number} group
 * @property {string} [color] Where it is not the group's.
 * @property {Change} [change]
 *
 * @typedef {object} Pruning
 * @property {number} function Stands for the frames that were left out, above the functions they ended in.
 * @property {number} limit The width of the widest branch that was pruned.
 * @property {number} width Of all pruned branches.
 * @property {number} frames In them.
 * @property {number[]} total By function. This and `calls` are from before pruning.
 * @property {[caller: number, callee: number, before: number, after: number][]} calls
 *
 * @typedef {object} Data
 * @property {string[]} scope
 * @property {string[]} warnings
 * @property {"samples" | "nanoseconds" | "bytes" | "count" | "percent"} unit
 * @property {"self" | "total" | null} metric What a comparison compared; null if this is none.
 * @property {boolean} inverted
 * @property {boolean} signed Whether any weight is negative.
 * @property {{name: string, color: string}[]} groups Crates, packages and libraries; 0 is none.
 * @property {Record<Tone, {name: string, color: string}>} tones
 * @property {{name: string, width: number}[]} series Threads, or the two sides of a comparison.
 * @property {string[]} places
 * @property {Func[]} functions Function 0 is the root.
 * @property {number} nodeCount
 * @property {number} rowCount
 * @property {Pruning | null} pruning
 *
 * @typedef {"same" | "slower" | "slowerPart" | "faster" | "fasterPart"} Tone
 *
 * @typedef {object} Stacks A tree in depth-first order: a node's descendants come before its `end`.
 * @property {Int32Array} func
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Uint8Array} flags
 * @property {Int32Array} rowNode Ascending.
 * @property {Int32Array} rowSeries
 * @property {Float64Array} rowWeight
 */

export const INLINED = 1;
export const KERNEL = 2;
const HAS_ROWS = 4;
const RETURNS_SHIFT = 3;

class ByteReader {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
    this.at = 0;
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

  weight() {
    const whole = this.varint();
    if (whole) return whole;
    this.at += 8;
    return this.view.getFloat64(this.at - 8, true);
  }
}

/** @param {string} base64 Of gzip. */
function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new DecompressionStream("gzip");
  const writer = stream.writable.getWriter();
  void writer.write(packed).then(() => writer.close());
  return new Response(stream.readable);
}

/** @param {string} base64 @returns {Promise<Data>} */
export const decodeData = (base64) => inflate(base64).json();

/** @param {ByteReader} reader @param {Stacks} stacks */
function readShapes(reader, { parent, end, flags }) {
  const count = parent.length;
  end.fill(count);
  for (let node = 0; node < count; node++) {
    const shape = reader.varint();
    let above = node - 1;
    for (let returns = shape >>> RETURNS_SHIFT; returns > 0; returns--) {
      end[above] = node;
      above = parent[above];
    }
    parent[node] = above;
    flags[node] = shape & (INLINED | KERNEL | HAS_ROWS);
  }
}

/** @param {ByteReader} reader @param {Int32Array} func */
function readFunctions(reader, func) {
  for (let node = 0; node < func.length; node++) func[node] = reader.varint();
}

/** @param {ByteReader} reader @param {Stacks} stacks */
function readRows(reader, { flags, rowNode, rowSeries, rowWeight }) {
  for (let node = 0, row = 0; node < flags.length; node++) {
    for (let more = flags[node] & HAS_ROWS; more; row++) {
      const head = reader.varint();
      more = head & 1;
      rowNode[row] = node;
      rowSeries[row] = head >>> 1;
      rowWeight[row] = reader.weight();
    }
  }
}

/** @param {string} base64 @param {Data} data @returns {Promise<Stacks>} */
export async function decodeStacks(base64, { nodeCount, rowCount }) {
  const reader = new ByteReader(await inflate(base64).arrayBuffer());
  const stacks = {
    func: new Int32Array(nodeCount),
    parent: new Int32Array(nodeCount),
    end: new Int32Array(nodeCount),
    flags: new Uint8Array(nodeCount),
    rowNode: new Int32Array(rowCount),
    rowSeries: new Int32Array(rowCount),
    rowWeight: new Float64Array(rowCount),
  };
  readShapes(reader, stacks);
  readFunctions(reader, stacks.func);
  readRows(reader, stacks);
  return stacks;
}

/** @param {Func} func */
export const labelOf = (func) => func.label ?? func.name;

/** @param {Data} data @param {Func} func */
export const colorOf = (data, func) => func.color ?? data.groups[func.group].color;

/** Means of equal sums may differ by a rounding error, which is no change.
 * @param {number} before @param {number} after */
export const difference = (before, after) => (Math.abs(after - before) > 1e-12 * Math.abs(before) ? after - before : 0);
