// The hot source lines of the chosen function, where --with-source put them into the page.
import { weightCell } from "./columns.js";
import { byId, element } from "./dom.js";
import { formatCount } from "./format.js";

/** @import { Line, Source } from "./data.js" */
/** @import { Selection } from "./selection.js" */

/** @param {Selection} selection @param {Source} source @param {Line} line @param {number} indent */
function lineRow(selection, source, { line, self, total, text, gap }, indent) {
  const figures = [self, total].map((weight) => (weight ? weightCell(selection, weight, "") : element("td", "")));
  const code = line ? element("td", "code", text?.slice(indent) ?? "") : element("td", "words faint", "no line known");
  const row = element("tr", gap ? "gap" : "", ...figures, element("td", "faint", line ? String(line) : ""), code);
  row.dataset.line = String(line);
  row.style.setProperty("--heat", String(source.total ? Math.sqrt(Math.min(Math.abs(total / source.total), 1)) : 0));
  return row;
}

/** @param {Selection} selection @param {Source} source */
function lineTable(selection, source) {
  const headings = ["Self", "Total", "Line", ""].map((title) => element("th", "", title));
  const table = element("table", "", element("tr", "", ...headings));
  const indent = Math.min(...source.lines.map(({ text }) => (text?.trim() ? text.search(/\S/) : Infinity)));
  source.lines.forEach((line, at) => {
    if (line.line && line.file && line.file !== source.lines[at - 1]?.file) {
      const cell = element("td", "file", selection.data.places[line.file]);
      cell.colSpan = headings.length;
      table.append(element("tr", "", cell));
    }
    table.append(lineRow(selection, source, line, indent));
  });
  return element("div", "lines", table);
}

/** @param {Selection} selection @param {number} func */
export function showSource(selection, func) {
  const { data, weight } = selection;
  const source = weight.sources?.find((each) => each.func === func);
  const notes = [];
  if (!weight.sources) notes.push("No source is in this page. profq flame --with-source adds the hot lines.");
  else if (!source) notes.push("Only the heaviest functions have their lines here. profq annotate shows any.");
  if (source?.lines.length && (!selection.isWhole || selection.hidesOthers))
    notes.push("These figures are of the whole page, whatever thread, time or code is chosen.");
  if (source?.note) notes.push(source.note);
  if (source?.omitted) notes.push(`${formatCount(source.omitted, "lighter line")} not shown.`);
  byId("source").hidden = Boolean(data.metric);
  byId("source-lines").replaceChildren(
    source?.lines.length ? lineTable(selection, source) : "",
    ...notes.map((note) => element("p", "faint", note)),
  );
}
