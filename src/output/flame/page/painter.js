// Draws frames on the canvas. Fills are light in both themes, so labels are always dark.
import { colorOf, labelOf } from "./data.js";
import { fitLabel } from "./format.js";
import { INLINED, KERNEL } from "./stacks.js";

/** @import { Data, Tone } from "./data.js" */
/** @import { Frame } from "./frames.js" */
/** @typedef {{frame: Frame, x: number, width: number}} Box In pixels. */

export const ROW_HEIGHT = 19;
export const NARROW_COLOR = "#8892a030";
const BOX_HEIGHT = ROW_HEIGHT - 1;
const PADDING = 5;
const MIN_COLUMNS = 3;
const HATCH_STEP = 7;
export const INK = "#16191d";
const MATCH = "#f565e6";
const INLINED_VEIL = "#ffffff66";
const KERNEL_STRIPE = "#8a4a00";
const ANCESTOR_VEIL = "#eef0f3a0";
const CURSOR_LINING = "#ffffff";
const MIN_CURSOR_WIDTH = 10;
const HATCH = "#00000038";

/** Also sizes it for the screen's pixels.
 * @param {CanvasRenderingContext2D} context @param {number} width @param {number} height */
export function clearCanvas(context, width, height) {
  const { canvas } = context;
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width + 1, height + 1);
  context.textBaseline = "middle";
}

export class Painter {
  /** @param {HTMLCanvasElement} canvas @param {Data} data */
  constructor(canvas, data) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.context = context;
    this.data = data;
    this.font = `11.5px ${getComputedStyle(canvas).getPropertyValue("--mono")}`;
    context.font = this.fontInUse = this.font;
    this.columnWidth = context.measureText("m").width;
  }

  /** @param {number} width @param {number} height */
  begin(width, height) {
    this.context.canvas.style.height = `${height}px`;
    clearCanvas(this.context, width, height);
    this.fontInUse = ""; // resizing a canvas resets it
  }

  /** @param {Box} box @param {number} y @param {Tone} tone @param {boolean} matched @param {boolean} faded */
  box({ frame, x, width }, y, tone, matched, faded) {
    const { context, data } = this;
    const func = data.functions[frame.func];
    const inner = width > 3 ? width - 1 : width;
    context.fillStyle = matched ? MATCH : data.metric ? data.tones[tone].color : colorOf(data, func);
    context.fillRect(x, y, inner, BOX_HEIGHT);
    if (frame.flags & INLINED && !matched && tone === "same") {
      context.fillStyle = INLINED_VEIL;
      context.fillRect(x, y, inner, BOX_HEIGHT);
    }
    if (frame.flags & KERNEL) {
      context.fillStyle = KERNEL_STRIPE;
      context.fillRect(x, y, inner, 2);
    }
    if (data.metric && frame.before && !frame.after) this.#hatch(x, y, inner);
    if (faded && !matched) {
      context.fillStyle = ANCESTOR_VEIL;
      context.fillRect(x, y, inner, BOX_HEIGHT);
    }

    const arrow = tone === "same" ? "" : tone.startsWith("slower") ? "▲ " : "▼ ";
    const columns = Math.floor((inner - 2 * PADDING) / this.columnWidth) - arrow.length;
    if (columns < MIN_COLUMNS) return;
    // Setting a font is slow even when it is the same.
    const font = frame.flags & INLINED ? `italic ${this.font}` : this.font;
    if (font !== this.fontInUse) context.font = this.fontInUse = font;
    context.fillStyle = INK;
    const text = arrow + fitLabel(func.caption ?? labelOf(func), columns);
    context.fillText(text, x + PADDING, y + ROW_HEIGHT / 2, inner - PADDING);
  }

  /** @param {number} x @param {number} y @param {number} width */
  #hatch(x, y, width) {
    const { context } = this;
    context.save();
    context.beginPath();
    context.rect(x, y, width, BOX_HEIGHT);
    context.clip();
    context.beginPath();
    for (let at = x - BOX_HEIGHT; at < x + width; at += HATCH_STEP) {
      context.moveTo(at, y + BOX_HEIGHT);
      context.lineTo(at + BOX_HEIGHT, y);
    }
    context.strokeStyle = HATCH;
    context.stroke();
    context.restore();
  }

  /** Frames too narrow to draw. Left blank, they would pass for their parent's self weight.
   * @param {{x: number, width: number}} span @param {number} y */
  narrow({ x, width }, y) {
    this.context.fillStyle = NARROW_COLOR;
    this.context.fillRect(x, y, width, BOX_HEIGHT);
  }

  /** Dark beside light, so that it stands out against any frame and either page.
   * @param {Box} box @param {number} y */
  cursor({ x, width }, y) {
    const { context } = this;
    const across = Math.max(Math.round(width), MIN_CURSOR_WIDTH);
    const left = Math.min(Math.round(x), context.canvas.clientWidth - across);
    context.lineWidth = 2;
    context.strokeStyle = CURSOR_LINING;
    context.strokeRect(left + 1, y - 1, across - 2, BOX_HEIGHT + 2);
    context.strokeStyle = INK;
    context.strokeRect(left + 3, y + 1, across - 6, BOX_HEIGHT - 2);
    context.lineWidth = 1;
  }
}
