// The bar of tabs, lists and switches: each shows a part of the view, and asks for changes to it.
import { byId, typedById } from "./dom.js";
import { formatCount, formatPercent } from "./format.js";
import { ALL } from "./selection.js";
import { TABS } from "./view.js";

/** @import { Data, Weight } from "./data.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { View } from "./view.js" */

const MINE_TITLES = {
  offered: "Hide libraries and runtimes, and give their weight to your code that called them, as --mine does (m)",
  given: "This page was written with --mine, so the other code is not in it",
  late: "--mine must go before --collapse-recursion, so write the page with both",
  needless: "",
};

/** By series. @param {Data} data @param {Stacks} stacks @param {Weight} weight */
function weighSeries(data, stacks, weight) {
  const { whole } = stacks.column(weight);
  const { rowSeries } = stacks;
  const sums = new Float64Array(data.series.length);
  for (let row = 0; row < whole.length; row++) sums[rowSeries[row]] += whole[row];
  return sums;
}

export class Controls {
  series = typedById("series", HTMLSelectElement);
  weight = typedById("weight", HTMLSelectElement);
  mine = typedById("mine", HTMLInputElement);
  search = typedById("search", HTMLInputElement);
  /** The one whose threads are listed. */
  listedWeight = -1;

  /** @param {Data} data @param {Stacks} stacks @param {(change: Partial<View>) => void} ask */
  constructor(data, stacks, ask) {
    this.data = data;
    this.stacks = stacks;
    const { series, weight, mine } = this;
    for (const tab of TABS) byId(`show-${tab}`).addEventListener("click", () => ask({ tab }));
    series.addEventListener("change", () => ask({ [data.metric ? "side" : "thread"]: Number(series.value) }));
    weight.addEventListener("change", () => ask({ weight: Number(weight.value) }));
    mine.addEventListener("change", () => ask({ mine: mine.checked }));
    byId("range").addEventListener("click", () => ask({ range: null }));
    byId("evidence").addEventListener("click", () => ask({ evidence: ALL }));

    const mineState = data.mine ?? "needless";
    Object.assign(byId("mine-switch"), { hidden: mineState === "needless", title: MINE_TITLES[mineState] });
    mine.disabled = mineState !== "offered";
    weight.hidden = Boolean(data.metric) || data.weights.length < 2;
    series.hidden = !data.metric && data.threads.length < 2;
    data.weights.forEach(({ name }, at) => weight.add(new Option(`Weight: ${name}`, String(at))));
    if (!data.metric) return;
    series.setAttribute("aria-label", "Widths");
    series.add(new Option("Widths: before + after", String(ALL)));
    data.weights.forEach(({ name }, side) => series.add(new Option(`Widths: ${name}`, String(side))));
  }

  /** Heaviest first, by their share of the whole run. @param {Weight} weight */
  #listThreads(weight) {
    const { data } = this;
    const widths = new Map(data.threads.map(({ id }) => [id, 0]));
    let whole = 0;
    weighSeries(data, this.stacks, weight).forEach((sum, at) => {
      const [thread] = data.series[at];
      widths.set(thread, (widths.get(thread) ?? 0) + Math.abs(sum));
      whole += Math.abs(sum);
    });
    const threads = data.threads.map(({ id, label }) => ({ id, label, width: widths.get(id) ?? 0 }));
    this.series.replaceChildren(new Option(`All ${formatCount(threads.length, "thread")}`, String(ALL)));
    for (const { id, label, width } of threads.sort((a, b) => b.width - a.width))
      this.series.add(new Option(`${label} – ${formatPercent((100 * width) / (whole || 1))}`, String(id)));
  }

  /** @param {View} view */
  show(view) {
    const { data } = this;
    for (const tab of TABS) byId(`show-${tab}`).setAttribute("aria-pressed", String(tab === view.tab));
    if (data.threads.length > 1 && view.weight !== this.listedWeight) this.#listThreads(data.weights[view.weight]);
    this.listedWeight = view.weight;
    this.series.value = String(data.metric ? view.side : view.thread);
    this.weight.value = String(view.weight);
    this.mine.checked = view.mine || data.mine === "given";
    if (this.search.value !== view.search) this.search.value = view.search;
  }
}
