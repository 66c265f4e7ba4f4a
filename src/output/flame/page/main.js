// Unpacks what profq put into the page, and starts it.
import { inflate, inflateSections } from "./data.js";
import { byId } from "./dom.js";
import { connectKeys } from "./keys.js";
import { nextTurn, workAhead } from "./later.js";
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
  const bytes = new Uint8Array(data.stackBytes);
  const sections = [...byId("stacks").children];
  // The last sections are the weights. Only a diff, or a link to another weight, starts with more than the first.
  const otherWeights = sections.splice(sections.length - data.weights.length + 1);
  const othersOffset = await inflateSections(sections, bytes, 0);
  const inflateOthersOnce = () => inflateSections(otherWeights.splice(0), bytes, othersOffset);
  if (data.metric || parseView(data, location.hash).weight) await inflateOthersOnce();
  const stacks = new Stacks(bytes.buffer, data);
  const model = new Model(data, stacks);
  const page = new Page(model);
  connectKeys(page);
  prefersDark.addEventListener("change", () => (followSystem(), page.redraw()));
  // The browser does not paint while it inflates, so it gets a chance before.
  const unpacked = page.awaitWeights(nextTurn().then(inflateOthersOnce));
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
