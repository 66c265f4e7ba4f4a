// The sortable table of functions. It asks for one to be chosen, and is then told to show it.
import { functionRow, showCallsOf } from "./calls.js";
import { comparisonColumns, profileColumns } from "./columns.js";
import { isFunction } from "./data.js";
import { button, byId, element, typedById } from "./dom.js";
import { formatCount } from "./format.js";

/** @import { Column } from "./columns.js" */
/** @import { Selection } from "./selection.js" */

const TABLE_ROW_HEIGHT = 25;
/** Enough to scroll. @param {number} height */
const rowsToFill = (height) => Math.max(Math.ceil(height / TABLE_ROW_HEIGHT), 20);
const ROWS_AT_ONCE = rowsToFill(innerHeight);
const PAGE_ROWS = 20;

/** @param {EventTarget | null} target */
const functionAt = (target) => Number((target instanceof Element ? target.closest("tr") : null)?.dataset.func ?? 0);

export class FunctionTable {
  table = typedById("table", HTMLTableElement);
  body = this.table.tBodies[0];
  sortColumn = 0;
  reversed = false;
  chosen = 0;
  /** @type {number[]} */
  order = [];
  /** How many of `order` have rows. A chosen function beyond them has one more, at the end. */
  listed = 0;
  /** @type {Column[]} */
  columns = [];
  /** @type {Selection | null} */
  selection = null;
  /** @type {Uint8Array | null} */
  marked = null;

  /** @param {(func: number, inPassing: boolean) => void} askFor */
  constructor(askFor) {
    this.askFor = askFor;
    for (const part of [this.body, byId("calls")])
      part.addEventListener("click", (event) => this.#choose(functionAt(event.target), false));
    const showMore = () => (this.#addRows(), this.#markChosen());
    byId("more").addEventListener("click", showMore);
    const listing = byId("listing");
    listing.addEventListener("scroll", () => {
      const isNearEnd = listing.scrollTop + 1.5 * listing.clientHeight > listing.scrollHeight;
      if (isNearEnd && this.body.rows.length === this.listed) showMore();
    });
  }

  /** @param {Selection} selection @param {Uint8Array | null} marked The functions to list; null is all.
   * @param {number} wanted */
  show(selection, marked, wanted) {
    const { data } = selection;
    const isNew = selection !== this.selection;
    if (isNew || marked !== this.marked) {
      Object.assign(this, { selection, marked });
      this.columns = data.metric ? comparisonColumns(selection) : profileColumns(selection);
      this.order = [...data.functions.keys()].filter((id) => {
        const { change } = data.functions[id];
        const present = data.metric ? change?.before || change?.after : isFunction(data, id) && selection.holds(id);
        return present && (!marked || marked[id]);
      });
      this.#sort();
      byId("no-rows").hidden = this.order.length > 0;
      byId("no-rows").textContent = marked
        ? "No function here matches the search. Esc clears it."
        : "There are no samples in what is chosen.";
    }
    const chosen = wanted && selection.holds(wanted) ? wanted : (this.order[0] ?? 0);
    if (isNew || chosen !== this.chosen) showCallsOf(selection, chosen);
    this.chosen = chosen;
    this.#markChosen();
  }

  /** @param {number} func @param {boolean} inPassing */
  #choose(func, inPassing) {
    if (!func) return;
    this.askFor(func, inPassing);
    this.reveal();
  }

  /** In a narrow window the callers and callees are below the table, and may be off the screen. */
  reveal() {
    this.focus();
    byId("calls").scrollTop = 0;
    byId("calls").scrollIntoView({ block: "nearest" });
  }

  /** A function that the search leaves out has no row. */
  focus() {
    const row = this.body.querySelector('[aria-current="true"]');
    (row instanceof HTMLElement ? row : byId("listing")).focus();
  }

  /** Only the chosen row is a tab stop. */
  #markChosen() {
    const at = this.order.indexOf(this.chosen);
    if (at >= this.listed && at < this.listed + ROWS_AT_ONCE) this.#addRows();
    this.body.rows[this.listed]?.remove();
    if (at >= this.listed) this.body.appendChild(this.#row(this.chosen)).className = "gap";
    for (const row of this.body.rows) {
      const chosen = row.dataset.func === String(this.chosen);
      row.tabIndex = chosen ? 0 : -1;
      row.setAttribute("aria-current", String(chosen));
    }
  }

  #sort() {
    const key = this.columns[this.sortColumn].key ?? Number;
    /** @type {(number | string)[]} */
    const keys = new Array(this.selection?.data.functions.length).fill(0);
    for (const func of this.order) keys[func] = key(func);
    const descending = (!this.order.length || typeof key(this.order[0]) === "number") !== this.reversed;
    const sign = descending ? -1 : 1;
    this.order.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : a - b));
    const rowCount = rowsToFill(byId("listing").clientHeight);
    const headings = this.columns.map((column, at) => this.#heading(column, at));
    headings[this.sortColumn].setAttribute("aria-sort", descending ? "descending" : "ascending");
    this.table.createTHead().replaceChildren(element("tr", "", ...headings));
    this.body.replaceChildren();
    this.listed = 0;
    this.#addRows(rowCount);
  }

  /** A column without a key sorts as the one before it. @param {Column} column @param {number} at */
  #heading({ title, className, key }, at) {
    const sort = () => {
      const sorted = key ? at : at - 1;
      this.reversed = sorted === this.sortColumn && !this.reversed;
      this.sortColumn = sorted;
      this.#sort();
      this.#markChosen();
      this.table.querySelectorAll("button")[at].focus();
    };
    return element("th", className ?? "", button(title, sort));
  }

  /** @param {number} func */
  #row(func) {
    const cells = this.columns.map(({ cell, className }) => {
      const made = cell(func);
      if (className) made.classList.add(...className.split(" "));
      return made;
    });
    return functionRow(func, cells);
  }

  #addRows(count = ROWS_AT_ONCE) {
    this.body.rows[this.listed]?.remove();
    this.body.append(...this.order.slice(this.listed, this.listed + count).map((func) => this.#row(func)));
    this.listed = this.body.rows.length;
    const left = this.order.length - this.listed;
    byId("more").hidden = !left;
    byId("more").textContent = `Show more (${formatCount(left, "function")} left)`;
  }

  #callStops() {
    return /** @type {HTMLElement[]} */ ([...byId("calls").querySelectorAll("[data-func], button")]);
  }

  /** Among the callers and callees if the focus is there, and else in the table. @param {number} step */
  #move(step) {
    const stops = this.#callStops();
    const stop = stops.findIndex((each) => each === document.activeElement);
    const at = Math.min(Math.max(this.order.indexOf(this.chosen) + step, 0), this.order.length - 1);
    if (stop >= 0) stops[stop + Math.sign(step)]?.focus();
    else this.#choose(this.order[at], true);
  }

  #enter() {
    if (byId("calls").contains(document.activeElement)) this.#choose(functionAt(document.activeElement), false);
    else this.#callStops()[0]?.focus();
  }

  /** @type {Record<string, (() => unknown) | undefined>} */
  keys = {
    ArrowUp: () => this.#move(-1),
    ArrowDown: () => this.#move(1),
    PageUp: () => this.#move(-PAGE_ROWS),
    PageDown: () => this.#move(PAGE_ROWS),
    ArrowLeft: () => this.focus(),
    ArrowRight: () => this.#callStops()[0]?.focus(),
    Enter: () => this.#enter(),
  };
}
