// Unpacks what profq put into the page, and starts it.
import { Bulk, inflate } from "./data.js";
import { byId } from "./dom.js";
import { connectKeys } from "./keys.js";
import { workAhead } from "./later.js";
import { Model } from "./model.js";
import { Page } from "./page.js";
import { Stacks } from "./stacks.js";
import { parseView } from "./view.js";

/** @import { Data } from "./data.js" */

async function start() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const followSystem = () => document.documentElement.classList.toggle("dark", prefersDark.matches);
  followSystem();

  /** @type {Data} */
  const data = await new Response(inflate(byId("data"))).json();
  const bulk = new Bulk([...byId("stacks").children], data);
  await bulk.inflateShared();
  const stacks = new Stacks(bulk.bytes.buffer, data);
  // The address may change meanwhile.
  const shown = () => (data.metric ? data.weights : [data.weights[parseView(data, location.hash).weight]]);
  while (shown().some((weight) => bulk.packedWeights.has(weight))) await bulk.inflateWeights(shown());
  const model = new Model(data, stacks);
  const page = new Page(model);
  connectKeys(page);
  prefersDark.addEventListener("change", () => (followSystem(), page.redraw()));
  const unpacked = page.awaitWeights(bulk.inflateWeights(data.weights));
  performance.mark("drawn");
  await unpacked;
  document.body.dataset.drawn = "";
  await workAhead(model.prepare(page));
  document.body.dataset.prepared = "";
}

start().catch((error) => {
  byId("failure").hidden = false;
  byId("failure").textContent = `The profile could not be shown: ${error}`;
  throw error;
});
