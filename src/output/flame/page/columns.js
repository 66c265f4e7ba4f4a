// The columns of the function table, and the cells that it shares with callers and callees.
import { colorOf, labelOf } from "./data.js";
import { describeInterval, describeVerdict } from "./describe.js";
import { element, figure, swatch } from "./dom.js";
import { formatDelta, formatPercent, formatWeight } from "./format.js";

/** @import { Change, Data } from "./data.js" */
/** @import { Selection } from "./selection.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(func: number) => HTMLTableCellElement} cell
 * @property {(func: number) => number | string} [key] Numbers sort downward first, words upward.
 * @property {string} [className]
 */

/** @param {Data} data @param {number} weight @param {string} mark */
export const weightCell = (data, weight, mark) =>
  element("td", "", figure(weight, mark + formatWeight(weight, data)));

/** @param {Data} data @param {number} delta */
export const deltaCell = (data, delta) => element("td", "", figure(delta, formatDelta(delta, data)));

/** @param {Selection} selection @param {number} weight @param {string} mark */
export function shareCell(selection, weight, mark) {
  const percent = selection.percent(weight);
  const cell = element("td", "share", mark + formatPercent(percent));
  cell.style.setProperty("--share", `${Math.abs(percent)}%`);
  return cell;
}

/** @param {Data} data @param {number} id */
export function nameCell(data, id) {
  const func = data.functions[id];
  const color = data.metric ? data.tones[func.change?.verdict ?? "same"].color : colorOf(data, func);
  const cell = element("td", "name", swatch(color), labelOf(func));
  if (func.change && func.change.metric !== data.metric) cell.append(element("span", "faint", " with its callees"));
  cell.title = func.name;
  return cell;
}

/** @param {Data} data @returns {Column} */
const nameColumn = (data) => ({
  title: "Function",
  className: "name-column",
  cell: (func) => nameCell(data, func),
  key: (func) => data.functions[func].name,
});

/** @param {Selection} selection @param {string} title @param {ArrayLike<number>} weights @param {string} mark
 * @returns {Column[]} */
const weightColumns = (selection, title, weights, mark) => [
  {
    title,
    cell: (func) => weightCell(selection.data, weights[func], mark),
    key: (func) => weights[func],
  },
  { title: `${title}%`, className: "share", cell: (func) => shareCell(selection, weights[func], mark) },
];

/** @param {Selection} selection @param {ReturnType<Selection["functionWeights"]>} weights @returns {Column[]} */
export function profileColumns(selection, { self, total }) {
  const { data } = selection;
  const groupOf = (/** @type {number} */ func) => data.groups[data.functions[func].group].name;
  return [
    ...weightColumns(selection, "Self", self, ""),
    ...weightColumns(selection, "Total", total, selection.figureMark),
    nameColumn(data),
    {
      title: "Crate or library",
      className: "words",
      cell: (func) => element("td", "words faint", groupOf(func)),
      key: groupOf,
    },
  ];
}

/** Only for functions that have a change. @param {Data} data @returns {Column[]} */
export function comparisonColumns(data) {
  const of = (/** @type {number} */ func) => /** @type {Change} */ (data.functions[func].change);
  return [
    {
      title: "Verdict",
      className: "words",
      cell: (func) => element("td", "verdict", describeVerdict(data, of(func))),
      key: (func) => data.functions.length - func,
    },
    { title: "Before", cell: (func) => weightCell(data, of(func).before, ""), key: (func) => of(func).before },
    { title: "After", cell: (func) => weightCell(data, of(func).after, ""), key: (func) => of(func).after },
    { title: "Change", cell: (func) => deltaCell(data, of(func).delta), key: (func) => of(func).delta },
    { title: "Interval", cell: (func) => element("td", "faint", describeInterval(data, of(func))) },
    nameColumn(data),
  ];
}
