// Unpacks what profq put into the page, and starts it.
import { inflate, inflateAll } from "./data.js";
import { byId } from "./dom.js";
import { connectKeys } from "./keys.js";
import { workAhead } from "./later.js";
import { Model } from "./model.js";
import { Page } from "./page.js";
import { Stacks } from "./stacks.js";

/** @import { Data } from "./data.js" */

async function start() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const followSystem = () => document.documentElement.classList.toggle("dark", prefersDark.matches);
  followSystem();

  /** @type {Data} */
  const data = await new Response(inflate(byId("data"))).json();
  const bulk = await inflateAll(byId("stacks").children, data.stackBytes);
  const model = new Model(data, new Stacks(bulk, data));
  const page = new Page(model);
  connectKeys(page);
  prefersDark.addEventListener("change", () => (followSystem(), page.redraw()));
  performance.mark("drawn");
  document.body.dataset.drawn = "";
  await workAhead(model.prepare(page));
  document.body.dataset.prepared = "";
}

start().catch((error) => {
  byId("failure").hidden = false;
  byId("failure").textContent = `The profile could not be shown: ${error}`;
  throw error;
});
