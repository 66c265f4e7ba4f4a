// The flame graph: layout, pointer and keys. It asks for a zoom, and is then told to show it.
import { isFunction, labelOf } from "./data.js";
import { describeChange, describeFrame, describeFrameWeight } from "./describe.js";
import { byId, element, showTooltip, typedById } from "./dom.js";
import { toneOf } from "./frames.js";
import { Painter, ROW_HEIGHT } from "./painter.js";

/** @import { Frame, FrameTree } from "./frames.js" */
/** @import { Box } from "./painter.js" */

const MIN_BOX_WIDTH = 1;
/** A match is zoomed to until it has room for a few letters. */
const READABLE_WIDTH = 60;
/** Rows are laid out only so far ahead of the window, since a stack may have 100,000 frames. */
const MIN_ROWS_AHEAD = 64;
/** Fewer, since each inverted row takes a step along every stack. */
const INVERTED_ROWS_AHEAD = 2;
const ROWS_ABOVE_ZOOM = 7;
const ROWS_BELOW_MATCH = 4;
/** Rows that take longer than this are drawn in a later turn. */
const LAYOUT_MS = 40;

export class Graph {
  canvas = typedById("canvas", HTMLCanvasElement);
  scroller = byId("scroller");
  /** @type {Box[][]} By depth, from left to right. */
  rows = [];
  /** @type {{depth: number, x: number, width: number}[]} Where frames are too narrow to draw. */
  narrow = [];
  /** @type {Uint8Array | null} By function. */
  marked = null;
  drawn = { top: 0, width: 0, height: 0 };
  nextTurn = 0;

  /** @param {FrameTree} tree @param {(frame: Frame) => void} askForZoom */
  constructor(tree, askForZoom) {
    this.tree = tree;
    this.zoom = tree.root;
    this.current = tree.root;
    this.askForZoom = askForZoom;
    this.painter = new Painter(this.canvas, tree.selection.data);

    const { canvas, scroller } = this;
    canvas.addEventListener("click", (event) => this.#zoomTo(this.#frameAt(event)));
    canvas.addEventListener("mousemove", (event) => this.#hover(event));
    canvas.addEventListener("mouseleave", () => showTooltip(null));
    scroller.addEventListener("scroll", () => scroller.scrollTop === this.drawn.top || this.draw());
    new ResizeObserver(() => {
      if (canvas.clientWidth !== this.drawn.width || scroller.clientHeight !== this.drawn.height) this.draw();
    }).observe(scroller);
  }

  /** @param {FrameTree} tree @param {Frame} zoom @param {Uint8Array | null} marked @param {Frame | null} match */
  show(tree, zoom, marked, match) {
    const moved = zoom !== this.zoom;
    Object.assign(this, { tree, zoom, marked });
    byId("empty").hidden = tree.root.width > 0;
    const top = moved ? Math.max(zoom.depth - ROWS_ABOVE_ZOOM, 0) * ROW_HEIGHT : this.scroller.scrollTop;
    this.#moveTo(match ?? (moved ? zoom : this.current), top, match ? ROWS_BELOW_MATCH : 0);
  }

  /** The present zoom if the frame can be read in it, and else the least in which it can.
   * @param {Frame} frame @param {Frame} present */
  zoomShowing(frame, present) {
    const widest = (frame.width * (this.canvas.clientWidth || innerWidth)) / READABLE_WIDTH;
    let zoom = frame;
    while (zoom !== present && zoom.parent && zoom.parent.width <= widest) zoom = zoom.parent;
    return zoom;
  }

  draw(wantedTop = this.scroller.scrollTop) {
    showTooltip(null);
    cancelAnimationFrame(this.nextTurn);
    const width = this.canvas.clientWidth;
    const height = this.scroller.clientHeight;
    const finished = !width || this.#layOut(width, Math.ceil((wantedTop + height) / ROW_HEIGHT));
    this.canvas.setAttribute("aria-busy", String(!finished));
    if (!finished) this.nextTurn = requestAnimationFrame(() => this.draw(wantedTop));
    if (!width) return;
    if (wantedTop !== this.scroller.scrollTop) this.scroller.scrollTop = wantedTop;
    const top = this.scroller.scrollTop;
    this.drawn = { top, width, height };
    this.painter.begin(width, height);
    for (const span of this.narrow) this.painter.narrow(span, span.depth * ROW_HEIGHT - top);
    for (let depth = Math.floor(top / ROW_HEIGHT); depth * ROW_HEIGHT < top + height; depth++) {
      for (const box of this.rows[depth] ?? []) {
        const matched = Boolean(this.marked?.[box.frame.func]);
        this.painter.box(box, depth * ROW_HEIGHT - top, toneOf(this.tree, box.frame), matched, depth < this.zoom.depth);
      }
    }
    const current = this.rows[this.current.depth]?.find((box) => box.frame === this.current);
    if (current) this.painter.cursor(current, this.current.depth * ROW_HEIGHT - top);
  }

  /** Returns whether it got to the end. @param {number} width @param {number} rowsNeeded */
  #layOut(width, rowsNeeded) {
    /** @type {Box[][]} */
    const rows = [];
    for (let frame = /** @type {Frame | null} */ (this.zoom); frame; frame = frame.parent)
      rows.push([{ frame, x: 0, width }]);
    rows.reverse();
    const scale = width / this.zoom.width;
    const needed = Math.max(rowsNeeded, this.current.depth, rows.length);
    const ahead = this.tree.inverted ? INVERTED_ROWS_AHEAD : Math.max(needed, MIN_ROWS_AHEAD);
    const deadline = performance.now() + LAYOUT_MS;
    let finished = true;
    this.narrow = [];
    while (finished && rows.length < needed + ahead) {
      const above = rows[rows.length - 1];
      const isNew = above.some((box) => !box.frame.children);
      /** @type {Box[]} */
      const row = [];
      for (const box of above) this.#placeChildren(box, scale, row);
      if (!row.length) break;
      rows.push(row);
      finished = !this.tree.inverted || !isNew || performance.now() < deadline;
    }
    this.rows = rows;
    byId("extent").style.height = `${((finished ? rows.length : needed) + 1) * ROW_HEIGHT}px`;
    return finished;
  }

  /** @param {Box} parent @param {number} scale @param {Box[]} row */
  #placeChildren({ frame, x }, scale, row) {
    let narrow = 0;
    for (const child of this.tree.childrenOf(frame)) {
      const width = child.width * scale;
      if (width < MIN_BOX_WIDTH) {
        narrow += width;
      } else {
        row.push({ frame: child, x, width });
        x += width;
      }
    }
    if (narrow >= MIN_BOX_WIDTH) this.narrow.push({ depth: frame.depth + 1, x, width: narrow });
  }

  /** @param {MouseEvent} event */
  #frameAt({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const row = this.rows[Math.floor((clientY - top + this.scroller.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => clientX - left >= x && clientX - left < x + width)?.frame;
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const frame = this.#frameAt(event);
    this.canvas.style.cursor = frame ? "pointer" : "";
    showTooltip(frame ? describeFrame(this.tree, frame) : null, event);
  }

  /** @param {Frame | undefined} frame */
  #zoomTo(frame) {
    if (frame === this.zoom) this.#moveTo(frame);
    else if (frame) this.askForZoom(frame);
  }

  /** Scrolls from `top` until the frame is in view. @param {Frame | null | undefined} frame */
  #moveTo(frame, top = this.scroller.scrollTop, rowsBelow = 0) {
    if (!frame) return;
    this.current = frame;
    const { selection } = this.tree;
    const func = selection.data.functions[frame.func];
    const weight = element("span", "", frame.depth && func.change ? "This path: " : "");
    weight.append(describeFrameWeight(this.tree, frame));
    byId("current").replaceChildren(element("span", "name", labelOf(func)), weight);
    const whole = selection.data.metric && !frame.depth ? "The whole profile." : "";
    byId("current-change").replaceChildren(func.change ? describeChange(selection, func.change) : whole);
    typedById("reset", HTMLButtonElement).disabled = this.zoom === this.tree.root;
    typedById("show-calls", HTMLButtonElement).disabled = !isFunction(selection.data, frame.func);
    const y = frame.depth * ROW_HEIGHT;
    this.draw(Math.min(Math.max(top, y + (1 + rowsBelow) * ROW_HEIGHT - this.scroller.clientHeight), y));
    if (frame.depth) this.#uncover(y + ROW_HEIGHT);
  }

  /** In a small window the page itself scrolls too. @param {number} y In the graph. */
  #uncover(y) {
    const inWindow = this.scroller.getBoundingClientRect().top + y - this.scroller.scrollTop;
    const hidden = inWindow - byId("status").getBoundingClientRect().top + ROW_HEIGHT / 2;
    if (hidden > ROW_HEIGHT / 2) scrollBy(0, hidden);
  }

  /** @param {number} step */
  #moveAcross(step) {
    const row = this.rows[this.current.depth] ?? [];
    this.#moveTo(row[row.findIndex((box) => box.frame === this.current) + step]?.frame);
  }

  #moveDown() {
    this.#moveTo(this.rows[this.current.depth + 1]?.find((box) => box.frame.parent === this.current)?.frame);
  }

  /** @type {Record<string, (() => unknown) | undefined>} */
  keys = {
    ArrowUp: () => this.#moveTo(this.current.parent),
    ArrowDown: () => this.#moveDown(),
    ArrowLeft: () => this.#moveAcross(-1),
    ArrowRight: () => this.#moveAcross(1),
    Enter: () => this.#zoomTo(this.current),
  };
}
