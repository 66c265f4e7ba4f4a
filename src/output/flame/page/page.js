// Holds the view, keeps it in the address, and shows it.
import { Controls } from "./controls.js";
import { isFunction } from "./data.js";
import { byId, showTooltip, typedById } from "./dom.js";
import { formatWhole } from "./format.js";
import { pathOf } from "./frames.js";
import { Graph } from "./graph.js";
import { fillFindings, showCommand, showHeading, showLegend } from "./heading.js";
import { Matches } from "./matches.js";
import { Latest } from "./model.js";
import { describeMatches, searchForOnly } from "./search.js";
import { TimeStrip } from "./strip.js";
import { FunctionTable } from "./table.js";
import { parseView, settleView, spellView } from "./view.js";
import { findZoom } from "./zoom.js";

/** @import { Frame } from "./frames.js" */
/** @import { Model } from "./model.js" */
/** @import { View } from "./view.js" */

export class Page {
  /** @type {Pick<View, "zoom" | "zoomInverted">[]} */
  #earlierZooms = [];
  /** What the last step of the history is still doing, such as "search" while one is typed. */
  #underWay = "";
  /** @type {(() => void)[] | null} Steps that wait, in order, while only the first view's weight is unpacked. */
  #waiting = null;
  /** @type {Latest<Frame>} */
  #zoom = new Latest();
  /** @type {Latest<Matches | null>} */
  #matches = new Latest();
  /** @type {Record<"heading" | "matched" | "legend", Latest<void>>} */
  #shown = { heading: new Latest(), matched: new Latest(), legend: new Latest() };

  /** @param {Model} model */
  constructor(model) {
    const { data, stacks } = model;
    this.model = model;
    this.view = parseView(data, location.hash);
    this.controls = new Controls(data, stacks, (change) => this.go(change));
    this.graph = new Graph(model.frames(this.view), (frame) => this.#zoomTo(frame));
    this.table = new FunctionTable((func, inPassing) => this.go({ func }, inPassing ? "row" : ""));
    this.strip =
      data.strip && new TimeStrip(data, data.strip, (change, inPassing) => this.go(change, inPassing ? "range" : ""));

    const { search } = this.controls;
    search.addEventListener("input", () => this.go({ search: search.value, func: 0 }, "search"));
    search.addEventListener("blur", () => (this.#underWay = ""));
    const buttons = {
      next: () => this.stepToMatch(1),
      previous: () => this.stepToMatch(-1),
      reset: () => this.resetZoom(),
      "show-calls": () => this.showCalls(),
      find: () => this.#find(),
    };
    for (const [id, step] of Object.entries(buttons)) byId(id).addEventListener("click", () => this.inTurn(step));
    addEventListener("popstate", () => this.#followAddress());
    fillFindings(model.selection(this.view));
    this.#followAddress();
  }

  /** @param {Promise<unknown>} unpacked */
  async awaitWeights(unpacked) {
    this.#waiting = [];
    await unpacked;
    const steps = this.#waiting;
    this.#waiting = null;
    for (const step of steps) step();
  }

  /** At once, unless earlier steps wait. @param {() => void} step */
  inTurn(step) {
    if (this.#waiting?.length) this.#waiting.push(step);
    else step();
  }

  /** A link to one function shows it, unless it says where to look. Back and a reload leave the zoom alone. */
  #followAddress() {
    // An address replaces the whole view, so earlier steps, which would overwrite it, are dropped.
    if (this.#waiting) return void (this.#waiting = [() => this.#followAddress()]);
    const { data } = this.model;
    const view = (this.view = parseView(data, location.hash));
    this.#underWay = "";
    this.#matches = new Latest();
    const returnedTo = this.#earlierZooms.map(({ zoom }) => String(zoom)).lastIndexOf(String(view.zoom));
    this.#earlierZooms.length = Math.max(returnedTo, 0);
    const saysWhere = view.tab === "table" || view.zoom.length || view.match.length || history.state;
    if (view.func && view.search === searchForOnly(data.functions[view.func]) && !saysWhere) this.stepToMatch(1, true);
    else if (view.tab === "table" || !view.match.length) this.#show(null);
    else this.#show(this.model.frames(view).follow([...pathOf(this.#currentZoom()), ...view.match]));
    this.focus();
  }

  /** Changes that are `underWay` in the same thing make one step for Back. @param {Partial<View>} change */
  go(change, underWay = "") {
    if (this.#waiting && (this.#waiting.length || "weight" in change))
      return void this.#waiting.push(() => this.go(change, underWay));
    const { data } = this.model;
    const before = { ...this.view, match: [] };
    const view = settleView(data, { ...before, ...change });
    const address = spellView(data, view);
    const isStep = address !== spellView(data, before);
    this.view = isStep ? view : { ...view, match: this.view.match };
    if (isStep) {
      this.#record(address, underWay !== "" && underWay === this.#underWay);
      this.#underWay = underWay;
    }
    this.#show(null);
  }

  /** @param {string} address @param {boolean} replaces */
  #record(address, replaces) {
    try {
      history[replaces ? "replaceState" : "pushState"]("visited", "", address);
    } catch {
      // A sandboxed preview has no history, and some browsers ration it. The page works without.
    }
  }

  #currentMatches() {
    const frames = this.model.frames(this.view);
    const marked = this.model.marked(this.view);
    return this.#matches.get([frames, marked], () => marked && new Matches(frames, marked));
  }

  #currentZoom() {
    const { view } = this;
    const frames = this.model.frames(view);
    return this.#zoom.get([frames, view.zoom], () => findZoom(frames, view));
  }

  /** @param {Frame | null} match */
  #show(match) {
    const { view, model } = this;
    const selection = model.selection(view);
    const marked = model.marked(view);
    const isTable = view.tab === "table";
    showTooltip(null);
    this.controls.show(view);
    this.#shown.heading.get([selection], () => showHeading(selection, view));
    this.#shown.matched.get([selection, view.search], () => {
      const words = marked ? describeMatches(selection, marked) : ["Neither a name nor a regular expression"];
      byId("matched").replaceChildren(...(view.search ? words : []));
      this.controls.search.setAttribute("aria-invalid", String(view.search !== "" && !marked));
    });
    if (!isTable) this.#shown.legend.get([selection], () => showLegend(selection));
    byId("graph").hidden = isTable;
    byId("functions").hidden = !isTable;
    this.#showStepper(isTable ? null : this.#currentMatches());
    if (isTable) this.table.show(selection, marked, view.func);
    showCommand(model.data, view, isTable ? this.table.chosen : 0);
    this.strip?.show(view);
    if (!isTable) this.graph.show(model.frames(view), this.#currentZoom(), marked, match);
  }

  /** @param {Matches | null} matches */
  #showStepper(matches) {
    const count = matches?.items.length ?? 0;
    byId("stepper").hidden = !count;
    const things = this.view.tab === "inverted" ? "function" : "frame";
    const all = formatWhole(count);
    typedById("place", HTMLOutputElement).value = matches?.place
      ? `${formatWhole(matches.place)} of ${all}`
      : `${all} ${things}${count === 1 ? "" : "s"}`;
  }

  /** @param {Frame} frame */
  #zoomOf(frame) {
    if (frame === this.#currentZoom()) return {};
    const { zoom, zoomInverted } = this.view;
    this.#earlierZooms.push({ zoom, zoomInverted });
    return { zoom: pathOf(frame), zoomInverted: this.view.tab === "inverted" };
  }

  /** @param {Frame} frame */
  #zoomTo(frame) {
    this.go(this.#zoomOf(frame));
  }

  resetZoom() {
    if (this.view.tab !== "table") this.#zoomTo(this.model.frames(this.view).root);
  }

  zoomBack() {
    this.go(this.#earlierZooms.pop() ?? { zoom: [] });
  }

  /** Only a new zoom makes a step for Back, unless it `continues` the step before. @param {1 | -1} step */
  stepToMatch(step, continues = false) {
    if (this.view.tab === "table") return;
    const match = this.#currentMatches()?.step(step) ?? null;
    if (match) {
      const present = this.#currentZoom();
      const zoom = this.graph.zoomShowing(match, present);
      this.view = { ...this.view, ...this.#zoomOf(zoom), match: pathOf(match).slice(zoom.depth) };
      this.#record(spellView(this.model.data, this.view), continues || zoom === present);
    }
    this.#show(match);
  }

  /** Shows the widest frame of the chosen function. */
  #find() {
    const { data } = this.model;
    const func = this.table.chosen;
    this.view = settleView(data, { ...this.view, tab: "flame", search: searchForOnly(data.functions[func]), func });
    this.#record(spellView(data, this.view), false);
    this.#underWay = "";
    this.#matches = new Latest();
    this.stepToMatch(1, true);
    this.focus();
  }

  showCalls() {
    const { func } = this.graph.current;
    if (this.view.tab === "table" || !isFunction(this.model.data, func)) return;
    this.go({ tab: "table", func });
    this.table.reveal();
  }

  focus() {
    if (this.view.tab === "table") this.table.focus();
    else this.graph.canvas.focus({ preventScroll: true });
  }

  /** After a change of theme. */
  redraw() {
    this.graph.draw();
    this.strip?.draw();
  }
}
