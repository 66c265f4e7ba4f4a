// The columns of the function table, and the cells that it shares with callers and callees.
import { colorOf, labelOf } from "./data.js";
import { describeInterval, describeVerdict, explainName } from "./describe.js";
import { element, figure, swatch } from "./dom.js";
import { formatDelta, formatPercent, formatRelative, formatWeight } from "./format.js";

/** @import { Change, Data } from "./data.js" */
/** @import { Pair, Selection } from "./selection.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(func: number) => HTMLTableCellElement} cell
 * @property {(func: number) => number | string} [key] Numbers sort downward first, words upward.
 * @property {string} [className] Of its heading and cells. A narrow window leaves out what is "extra".
 */

/** @param {Selection} selection @param {number} weight @param {string} mark */
export const weightCell = ({ scale }, weight, mark) =>
  element("td", "", figure(weight, mark + formatWeight(weight, scale)));

/** @param {Selection} selection @param {number} delta */
export const deltaCell = ({ scale }, delta) => element("td", "", figure(delta, formatDelta(delta, scale)));

/** @param {Pair} pair */
export const relativeCell = (pair) =>
  element("td", "", !pair.before !== !pair.after ? (pair.after ? "new" : "vanished") : formatRelative(pair));

/** @param {number} percent @param {string} mark */
export function shareCell(percent, mark) {
  const cell = element("td", "share", mark + formatPercent(percent));
  cell.style.setProperty("--share", `${Math.abs(percent)}%`);
  return cell;
}

/** @param {Data} data @param {number} id */
export function nameCell(data, id, remark = explainName(data, id)) {
  const func = data.functions[id];
  const color = data.metric ? data.tones[func.change?.verdict ?? "same"].color : colorOf(data, func);
  const cell = element("td", "name", swatch(color), element("span", "label", labelOf(func)));
  if (remark) cell.append(element("span", "remark", ` ${remark}`));
  cell.title = func.name;
  return cell;
}

/** @param {Data} data @returns {Column} */
const nameColumn = (data) => ({
  title: "Function",
  className: "name-column",
  cell: (func) => {
    const { change } = data.functions[func];
    return nameCell(data, func, change && change.metric !== data.metric ? "with its callees" : undefined);
  },
  key: (func) => data.functions[func].name,
});

/** @param {Selection} selection @param {string} title @param {ArrayLike<number>} weights @param {string} mark
 * @returns {Column[]} */
const weightColumns = (selection, title, weights, mark) => [
  { title, cell: (func) => weightCell(selection, weights[func], mark), key: (func) => weights[func] },
  { title: `${title}%`, className: "share extra", cell: (func) => shareCell(selection.percent(weights[func]), mark) },
];

/** @param {Selection} selection @returns {Column[]} */
export function profileColumns(selection) {
  const { data } = selection;
  const { self, total } = selection.functionWeights();
  const groupOf = (/** @type {number} */ func) => data.groups[data.functions[func].group].name;
  return [
    ...weightColumns(selection, "Self", self, selection.selfMark),
    ...weightColumns(selection, "Total", total, selection.figureMark),
    nameColumn(data),
    {
      title: "Package",
      className: "words extra spare",
      cell: (func) => element("td", "faint", groupOf(func)),
      key: groupOf,
    },
  ];
}

/** Only for functions that have a change. @param {Selection} selection @returns {Column[]} */
export function comparisonColumns(selection) {
  const { data, scale } = selection;
  const of = (/** @type {number} */ func) => /** @type {Change} */ (data.functions[func].change);
  /** @param {string} title @param {keyof Pair} side @returns {Column} */
  const sideColumn = (title, side) => ({
    title,
    className: "extra",
    cell: (func) => weightCell(selection, of(func)[side], ""),
    key: (func) => of(func)[side],
  });
  return [
    {
      title: "Verdict",
      className: "words extra",
      cell: (func) => element("td", "", describeVerdict(data, { ...of(func), presence: null })),
      // A caller that explains a change has no self weight, and so comes late in the diff's order.
      key: (func) => (of(func).verdict === "same" ? 0 : data.functions.length) - func,
    },
    sideColumn("Before", "before"),
    sideColumn("After", "after"),
    { title: "Change", cell: (func) => deltaCell(selection, of(func).delta), key: (func) => of(func).delta },
    {
      title: "Change%",
      cell: (func) => relativeCell(of(func)),
      key: (func) => of(func).delta / Math.abs(of(func).before),
    },
    {
      title: "Interval",
      className: "extra spare",
      cell: (func) => element("td", "faint", describeInterval(scale, of(func))),
    },
    nameColumn(data),
  ];
}
