// Figures and names as text, spelled as profq's commands spell them.
import { difference } from "./data.js";

/** @import { Pair, Scale } from "./selection.js" */

const HALF_A_CHARACTER = /\p{Surrogate}$/u;

/** A tie goes to the even digit, as in printf. @param {number} value @param {number} places */
export function fixed(value, places) {
  const isTie = Math.abs(value * 2 ** (places + 1)) % 2 === 1;
  return (isTie ? (2 * Math.round((value * 10 ** places) / 2)) / 10 ** places : value).toFixed(places);
}

/** With commas. The first Intl.NumberFormat would delay the picture by 10 ms.
 * @param {number} value @param {number} places */
const grouped = (value, places) => fixed(value, places).replace(/\B(?=(\d{3})+(\.|$))/g, ",");

/** @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
  let at = 0;
  for (; at + 1 < units.length && Math.abs(value) >= 999.5; at++) value /= step;
  const size = Math.abs(value);
  const places = (at === 0 && Number.isInteger(value)) || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${grouped(value, places)} ${units[at]}`;
}

/** @param {number} value @param {Scale} scale */
export function formatWeight(value, { unit, metric }) {
  if (unit === "percent") return `${fixed(value, 2)}%`;
  if (value === 0) return "0";
  if (unit === "nanoseconds") return scaled(value, 1000, ["ns", "µs", "ms", "s"]);
  if (unit === "bytes") return scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
  // The fractions of a mean count tell nothing.
  if (metric && Math.abs(value) >= 10) return grouped(value, 0);
  if (Math.abs(value) < 0.01) return value.toPrecision(2);
  return grouped(value, Number.isInteger(value) ? 0 : Math.abs(value) < 1000 ? 2 : 1);
}

/** @param {number} value @param {Scale} scale */
export const formatWithUnit = (value, scale) =>
  formatWeight(value, scale) + (scale.unit !== "samples" ? "" : value === 1 ? " sample" : " samples");

/** @param {number} value @param {Scale} scale */
export const formatDelta = (value, scale) => (value > 0 ? "+" : "") + formatWeight(value, scale);

/** @param {number} percent */
export const formatPercent = (percent) => (percent > 0 && percent < 0.05 ? "<0.1%" : `${fixed(percent, 1)}%`);

/** As diff's Change% column; empty if there is nothing to compare with. @param {Pair} pair */
export function formatRelative({ before, after }) {
  if (!before) return "";
  const percent = (100 * difference(before, after)) / Math.abs(before);
  return `${percent > 0 ? "+" : ""}${grouped(percent, Number(Math.abs(percent) < 100))}%`;
}

/** @param {number} nanoseconds */
export const formatTime = (nanoseconds) => formatWeight(nanoseconds, { unit: "nanoseconds", metric: null });

/** Exact, and as --time takes it. @param {number} nanoseconds */
export const spellTime = (nanoseconds) => `${(nanoseconds / 1e9).toFixed(9).replace(/\.?0*$/, "")}s`;

/** As one word of a POSIX shell. @param {string} word */
export const quoteWord = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {number} count */
export const formatWhole = (count) => grouped(count, 0);

/** @param {number} count @param {string} thing */
export const formatCount = (count, thing) => `${formatWhole(count)} ${thing}${count === 1 ? "" : "s"}`;

/** What follows the first qualifier, by the rule of short_name_unqualified. @param {string} label */
export function unqualified(label) {
  const separator = label.includes("!") ? "!" : /[: ]/.test(label) ? "::" : ".";
  for (let i = 0, nesting = 0; i < label.length - 2; i++) {
    const ends = label.startsWith(separator, i) || (separator === "." && label[i] === "/");
    const after = i + separator.length;
    if ("<([{".includes(label[i])) nesting++;
    else if (">)]}".includes(label[i])) nesting = Math.max(nesting - 1, 0);
    else if (!nesting && ends && (separator === "!" || !/[{<0-9]/.test(label[after])))
      return label.slice(after);
  }
  return "";
}

/** The end of a name tells the most, so its qualifiers go first. @param {string} label @param {number} columns */
export function fitLabel(label, columns) {
  let rest = label;
  for (let next; rest.length > columns && (next = unqualified(rest)); ) rest = next;
  return rest.length <= columns ? rest : `${rest.slice(0, columns - 1).replace(HALF_A_CHARACTER, "")}…`;
}
