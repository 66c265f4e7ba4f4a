// The chosen function, with its callers and callees.
import { deltaCell, nameCell, relativeCell, shareCell, weightCell } from "./columns.js";
import { difference, isFunction } from "./data.js";
import { describeFunction, describeInterval, describeVerdict, describeWeight } from "./describe.js";
import { button, byId, element } from "./dom.js";
import { formatCount, formatPercent } from "./format.js";
import { showSource } from "./source.js";

/** @import { Call, Selection } from "./selection.js" */

const FIRST_CALLS = 8;
const MORE_CALLS = 100;

/** @param {number} func @param {HTMLTableCellElement[]} cells */
export function functionRow(func, cells) {
  const row = element("tr", "", ...cells);
  row.dataset.func = String(func);
  return row;
}

/** @param {Selection} selection @param {number} total Of the chosen function. @param {Call} call */
function callRow(selection, total, call) {
  const { data, figureMark } = selection;
  const { func, before, after } = call;
  const figures = data.metric
    ? [
        weightCell(selection, before, ""),
        weightCell(selection, after, ""),
        deltaCell(selection, difference(before, after)),
        relativeCell(call),
      ]
    : [
        weightCell(selection, after, figureMark),
        element("td", "", figureMark + formatPercent(selection.percent(after))),
        shareCell(total ? (100 * after) / total : 0, figureMark && "≈ "),
      ];
  for (const cell of data.metric ? figures.slice(0, 2) : [figures[1]]) cell.classList.add("extra");
  if (!func) {
    const name = element("td", "name", "no caller", element("span", "remark", " the stack starts here"));
    return element("tr", "no-caller", ...figures, name);
  }
  if (!isFunction(data, func)) return element("tr", "", ...figures, nameCell(data, func));
  const row = functionRow(func, [...figures, nameCell(data, func)]);
  row.tabIndex = 0;
  return row;
}

/** @param {Selection} selection @param {string} role */
function callHeadings({ data, scale }, role) {
  const unit = scale.unit === "samples" ? "Samples" : "Weight";
  const titles = data.metric
    ? [["Before", "extra"], ["After", "extra"], ["Change", ""], ["Change%", ""]]
    : [[unit, ""], ["Of all", "extra"], ["Of its total", "share"]];
  const cells = titles.map(([title, className]) => element("th", className, title));
  return element("tr", "", ...cells, element("th", "name-column", role));
}

/** @param {Selection} selection @param {number} total @param {"Caller" | "Callee"} role @param {Call[]} calls */
function listCalls(selection, total, role, calls, limit = FIRST_CALLS) {
  const table = byId(`${role.toLowerCase()}s`);
  if (!calls.length) {
    table.replaceChildren(element("tr", "", element("td", "words faint", `No ${role.toLowerCase()}s`)));
    return;
  }
  const shown = calls.filter((call, at) => at < limit || !call.func);
  table.replaceChildren(callHeadings(selection, role), ...shown.map((call) => callRow(selection, total, call)));
  if (shown.length === calls.length) return;
  const more = () => {
    listCalls(selection, total, role, calls, limit + MORE_CALLS);
    /** @type {HTMLElement | undefined} */ (table.children[limit + 1])?.focus();
  };
  const left = formatCount(calls.length - shown.length, role.toLowerCase());
  const cell = element("td", "words faint", button(`Show more (${left} left)`, more));
  cell.colSpan = 5;
  table.append(element("tr", "", cell));
}

/** @param {Selection} selection @param {number} id */
export function showCallsOf(selection, id) {
  byId("calls").hidden = !id;
  if (!id) return;
  const { data } = selection;
  const total = selection.weightOf(id, "total");
  const figures = [
    element("p", "", "Self: ", describeWeight(selection, selection.weightOf(id, "self"), selection.selfMark)),
    element("p", "", "Total: ", describeWeight(selection, total, selection.figureMark)),
  ];
  const { change } = data.functions[id];
  if (change?.before || change?.after) {
    const interval = describeInterval(selection.scale, change);
    const verdict = describeVerdict(data, change);
    figures.push(element("p", "", `By ${change.metric} weight: `, verdict, interval && ` (${interval})`));
  }
  byId("chosen-details").replaceChildren(...describeFunction(data, id, 0), ...figures);
  const { callers, callees } = selection.calls(id);
  listCalls(selection, total.after, "Caller", callers);
  listCalls(selection, total.after, "Callee", callees);
  showSource(selection, id);
}
