// Finding functions by a regular expression, as --focus does, or by a name as the page shows it.
import { isFunction, labelOf } from "./data.js";
import { describeWeight } from "./describe.js";
import { element } from "./dom.js";
import { formatCount, formatPercent, unqualified } from "./format.js";

/** @import { Data, Func } from "./data.js" */
/** @import { Selection } from "./selection.js" */

/** Whether a frame or a row may show just this text. @param {string} label @param {string} text */
function mayBeShownAs(label, text) {
  const start = text.endsWith("…") ? text.slice(0, -1) : text;
  if (start === text && !label.endsWith(text)) return false;
  for (let rest = label; rest.includes(start) && rest; rest = unqualified(rest))
    if (start === text ? rest === text : rest.startsWith(start)) return true;
  return false;
}

/** @param {string} pattern */
function compilePattern(pattern) {
  try {
    return pattern.startsWith("(?i)") ? new RegExp(pattern.slice("(?i)".length), "i") : new RegExp(pattern);
  } catch {
    return null; // a name need not be a valid pattern
  }
}

/** The search for one function, and none of its namesakes. @param {Func} func */
export const searchForOnly = (func) => `"${labelOf(func)}"`;

/** By function; null if the text is neither a pattern nor in a name.
 * @param {Data} data @param {string} text @returns {Uint8Array | null} */
export function matchFunctions(data, text) {
  const regex = compilePattern(text);
  const mayNameLibrary = text.includes("!") && !/\?<?!/.test(text);
  /** @param {Func} func */
  const matchesName = ({ name, library }) =>
    regex?.test(name) || (mayNameLibrary && library > 0 && regex?.test(`${data.places[library]}!${name}`));
  /** @param {Func} func @param {(label: string, text: string) => unknown} test */
  const shows = (func, test) => test(labelOf(func), text) || (func.caption && test(func.caption, text));
  /** @type {((func: Func) => unknown)[]} The first that matches anything decides. */
  const rules = [
    (func) => text.startsWith('"') && searchForOnly(func) === text,
    (func) => matchesName(func) || func.name === text || shows(func, mayBeShownAs),
    (func) => func.name.includes(text) || shows(func, (label) => label.includes(text) || regex?.test(label)),
  ];
  const marked = new Uint8Array(data.functions.length);
  for (const rule of rules) {
    for (let id = 0; id < marked.length; id++) if (isFunction(data, id) && rule(data.functions[id])) marked[id] = 1;
    if (marked.includes(1)) return marked;
  }
  // A name that was pasted often comes with spaces around it.
  const trimmed = text.trim();
  if (trimmed && trimmed !== text) return matchFunctions(data, trimmed);
  return regex && marked;
}

/** @param {Selection} selection @param {Uint8Array} marked */
export function describeMatches(selection, marked) {
  const { data } = selection;
  const found = [...marked.keys()].filter((id) => marked[id] && selection.holds(id));
  if (!found.length) return [marked.includes(1) ? "No match in what is chosen" : "No function matches"];
  const isListed = found.length === 1 && (selection.usesWhole || !(selection.prunedWidth || selection.signed));
  const sum = isListed ? { ...selection.weightOf(found[0], "total"), unknown: 0 } : selection.matchedWeight(marked);
  const weight = describeWeight(selection, sum, sum.unknown > 0 ? selection.boundMark : "");
  const bounded = sum.unknown > 0 && !data.metric && !selection.signed;
  const most = bounded ? `, at most ${formatPercent(selection.percent(sum.after + sum.unknown))},` : "";
  // A comparison's verdicts, which stand nearby, are mostly of self weight.
  const callees = data.metric ? ", with callees" : "";
  return [element("strong", "", weight), `${most} in ${formatCount(found.length, "function")}${callees}`];
}
