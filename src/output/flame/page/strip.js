// The time strip: its axis, and choosing a range by pointer or by keys.
import { activityOf } from "./data.js";
import { byId, element, keyOf, showTooltip, typedById } from "./dom.js";
import { formatTime, spellTime } from "./format.js";
import { drawLevels, drawStretches, makeLanes } from "./lanes.js";
import { clearCanvas } from "./painter.js";
import { ALL } from "./selection.js";
import { rangeAround } from "./view.js";

/** @import { Data, Strip } from "./data.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { View } from "./view.js" */

const LANE_HEIGHT = 16;
const LONE_LANE_HEIGHT = 30;
const AXIS_HEIGHT = 15;
const TICK_SPACING = 70;
/** In pixels: a shorter drag is a click, and a stretch this near is under the pointer. */
const REACH = 3;

/** The next that is 1, 2 or 5 times a power of ten. @param {number} time */
function roundUp(time) {
  const power = 10 ** Math.floor(Math.log10(Math.max(time, 1)));
  return power * ([1, 2, 5].find((times) => times * power >= time) ?? 10);
}

/** @param {number} start @param {number} end */
const during = (start, end) =>
  end > start ? `${formatTime(start)} to ${formatTime(end)} (${formatTime(end - start)})` : `at ${formatTime(start)}`;

export class TimeStrip {
  canvas = typedById("lanes", HTMLCanvasElement);
  /** @type {(Lane & {y: number, height: number})[]} */
  lanes = [];
  /** @type {View["range"]} */
  range = null;
  /** @type {number | null} Where the pointer went down, in pixels. */
  dragStart = null;
  thread = ALL;
  weight = -1;

  /** @param {Data} data @param {Strip} strip @param {(change: Partial<View>, inPassing?: boolean) => void} ask */
  constructor(data, strip, ask) {
    this.data = data;
    this.strip = strip;
    this.ask = ask;
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => this.#begin(event));
    canvas.addEventListener("pointermove", (event) => this.#point(event));
    canvas.addEventListener("pointerup", (event) => this.#finish(event));
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("pointerleave", () => showTooltip(null));
    canvas.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** @param {View} view */
  show({ weight, thread, range }) {
    const { sliced } = this.data.weights[weight];
    const activity = activityOf(this.data, this.data.weights[weight]);
    byId("strip").hidden = !activity;
    this.canvas.classList.toggle("fixed", !sliced);
    this.range = range;
    if (activity && (weight !== this.weight || thread !== this.thread)) {
      Object.assign(this, { weight, thread });
      const lanes = makeLanes(this.data, this.strip, activity, thread);
      let y = 0;
      this.lanes = lanes.map((lane) => {
        const height = lane.levels && !lanes[1]?.levels ? LONE_LANE_HEIGHT : LANE_HEIGHT;
        return { ...lane, y: (y += height) - height, height: height - 2 };
      });
      this.canvas.style.height = `${y + AXIS_HEIGHT}px`;
      byId("lane-titles").replaceChildren(...this.lanes.map((lane) => this.#title(lane)));
      this.draw();
    }
    this.#frame(range);
  }

  /** @param {Lane & {height: number}} lane */
  #title({ title, thread, height }) {
    const chooses = thread !== undefined && this.data.threads.length > 1;
    const made = element(chooses ? "button" : "span", "", title);
    made.title = title;
    made.style.height = made.style.lineHeight = `${height + 2}px`;
    if (!chooses) return made;
    made.tabIndex = -1; // the list of threads does the same for the keyboard
    made.setAttribute("aria-pressed", String(thread === this.thread));
    made.addEventListener("click", () => this.ask({ thread: thread === this.thread ? ALL : thread }));
    return made;
  }

  /** From 0 to 1. @param {number} time */
  #across(time) {
    const { edges, end } = this.strip;
    return Math.min(Math.max((time - edges[0]) / (end - edges[0]), 0), 1);
  }

  draw() {
    const { canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const context = canvas.getContext("2d");
    if (!width || !context) return;
    const style = getComputedStyle(canvas);
    const xOf = (/** @type {number} */ time) => this.#across(time) * width;
    clearCanvas(context, width, height);
    context.font = `10.5px ${style.getPropertyValue("--mono")}`;
    for (const { levels, stretches, thread, y, height } of this.lanes) {
      context.fillStyle = style.getPropertyValue("--panel");
      context.fillRect(0, y, width, height);
      context.fillStyle = style.getPropertyValue(this.thread === ALL || thread === this.thread ? "--busy" : "--line");
      if (levels) drawLevels(context, levels, { y, width, height });
      if (stretches) drawStretches(context, stretches, xOf, { y, height });
    }
    const { edges, end } = this.strip;
    const spacing = roundUp(((end - edges[0]) * TICK_SPACING) / width);
    context.fillStyle = style.getPropertyValue("--faint");
    for (let time = Math.ceil(edges[0] / spacing) * spacing; time < end; time += spacing) {
      const text = end < 1e9 ? `${time / 1e6}ms` : spellTime(time);
      context.fillRect(Math.round(xOf(time)), height - AXIS_HEIGHT, 1, AXIS_HEIGHT - 3);
      if (xOf(time) + 4 + context.measureText(text).width < width) context.fillText(text, xOf(time) + 4, height - 7);
    }
  }

  /** Marks a range. @param {View["range"]} range */
  #frame(range) {
    const frame = byId("range-frame");
    frame.hidden = !range;
    if (!range) return;
    const [from, to] = range.map((edge) => this.#across(this.strip.edges[edge] ?? Infinity));
    Object.assign(frame.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
  }

  /** @param {number} x */
  #timeAt(x) {
    const { edges, end } = this.strip;
    return edges[0] + (x / this.canvas.clientWidth) * (end - edges[0]);
  }

  /** Each end goes to the nearest edge. @param {number} fromX @param {number} toX @returns {View["range"]} */
  #dragged(fromX, toX) {
    const edges = [...this.strip.edges, this.strip.end];
    const [first, end] = [Math.min(fromX, toX), Math.max(fromX, toX)].map((x) => {
      const distances = edges.map((edge) => Math.abs(edge - this.#timeAt(x)));
      return distances.lastIndexOf(Math.min(...distances));
    });
    const middle = Math.min(Math.max(this.#timeAt((fromX + toX) / 2), edges[0]), this.strip.end);
    return first < end ? [first, end] : rangeAround(this.strip, { start: middle, end: middle });
  }

  /** The shortest there. @param {PointerEvent} event */
  #stretchAt({ offsetX, offsetY }) {
    const { stretches = [] } = this.lanes.find(({ y, height }) => offsetY >= y && offsetY < y + height + 2) ?? {};
    /** @param {number} reach */
    const within = (reach) => {
      const [from, to] = [this.#timeAt(offsetX - reach), this.#timeAt(offsetX + reach)];
      return stretches.filter(({ start, end }) => start <= to && end >= from);
    };
    return within(0).pop() ?? within(REACH).pop();
  }

  /** @param {PointerEvent} event */
  #begin(event) {
    if (event.button || !this.data.weights[this.weight].sliced) return;
    this.dragStart = event.offsetX;
    this.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const { dragStart, strip } = this;
    const range = dragStart === null ? null : this.#dragged(dragStart, event.offsetX);
    const stretch = range ? null : this.#stretchAt(event);
    let lines = null;
    if (range) {
      this.#frame(range);
      lines = [element("p", "", during(strip.edges[range[0]], strip.edges[range[1]] ?? strip.end))];
    } else if (stretch) {
      const { title, words, start, end } = stretch;
      lines = [element("p", "name", title), element("p", "", during(start, end)), element("p", "faint", words)];
    }
    this.canvas.style.cursor = stretch ? "pointer" : "";
    showTooltip(lines, event);
  }

  #cancel() {
    this.dragStart = null;
    this.#frame(this.range);
    showTooltip(null);
  }

  /** A click chooses the stretch under it, or else all the time. @param {PointerEvent} event */
  #finish(event) {
    const { dragStart } = this;
    if (dragStart === null) return;
    this.#cancel();
    const stretch = this.#stretchAt(event);
    if (Math.abs(event.offsetX - dragStart) > REACH) this.ask({ range: this.#dragged(dragStart, event.offsetX) });
    else this.ask({ range: stretch ? rangeAround(this.strip, stretch) : null });
  }

  /** Arrows move the range by a slice, and with Shift its end. @param {KeyboardEvent} event */
  #press(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[keyOf(event)];
    if (!step) return;
    event.preventDefault();
    const [first, end] = this.range ?? [-step, 1 - step];
    const moved = [event.shiftKey && this.range ? first : first + step, end + step];
    if (moved[0] >= 0 && moved[0] < moved[1] && moved[1] <= this.strip.edges.length)
      this.ask({ range: [moved[0], moved[1]] }, this.range !== null);
  }
}
