// Usage: node bench/page.mjs PAGE.html
// Prints one line of JSON about a page from `profq flame`, opened in headless Chromium. Times are the
// medians of several loads, each by the clock (`ms`) and by the CPU time of the page's thread (`cpu_ms`).
//   bytes         the size of the file
//   draw          from navigation until the graph is drawn
//   interactions  for each kind, the slowest: from the event until the last row is laid out and painted
//   left_out      the page's note about what it lacks, or null
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchChromium, waitUntilDrawn } from "../tests/browser/chromium.mjs";

const LOADS = 3;

// Runs in the page, and leaves the interactions there as a generator of [kind, action].
function defineInteractions() {
  const byId = (id) => document.getElementById(id);
  const isThere = (id) => byId(id)?.checkVisibility() && !byId(id).disabled;
  const send = (id, type) => byId(id).dispatchEvent(new Event(type, { bubbles: true }));
  function* click(kind, id) {
    if (isThere(id)) yield [kind, () => byId(id).click()];
  }
  function* choose(kind, id) {
    const count = isThere(id) ? Math.min(byId(id).length, 3) : 0;
    for (let at = 1; at <= count; at++) yield [kind, () => ((byId(id).selectedIndex = at % count), send(id, "change"))];
  }
  function* zoom() {
    for (const [across, down] of [[0.01, 28], [0.01, 100], [0.3, 300], [0.6, 28], [0.9, 100]]) {
      const { left, top, width } = byId("canvas").getBoundingClientRect();
      const event = new MouseEvent("click", { clientX: left + across * width, clientY: top + down });
      yield ["zoom", () => byId("canvas").dispatchEvent(event)];
      yield* click("zoom", "reset");
    }
  }
  function* drag() {
    if (!isThere("lanes")) return;
    const { left, top, width } = byId("lanes").getBoundingClientRect();
    const at = (across) => ({ pointerId: 1, clientX: left + across * width, clientY: top });
    const point = (type, across) => byId("lanes").dispatchEvent(new PointerEvent(type, at(across)));
    for (const [from, to] of [[0.02, 0.95], [0.4, 0.5]])
      yield ["drag", () => (point("pointerdown", from), point("pointermove", to), point("pointerup", to))];
    yield* click("drag", "range");
  }
  function* search() {
    for (const text of ["e", "alloc", "Vec::push", ""]) {
      yield ["search", () => ((byId("search").value = text), send("search", "input"))];
      yield* click("next match", "next");
    }
  }
  function* table() {
    for (const at of [2, 4, 0]) yield ["sort", () => document.querySelectorAll("#table th button")[at].click()];
    for (const row of ["#table tbody tr:nth-child(2)", "#callers [data-func]", "#callees [data-func]"])
      yield ["callers", () => document.querySelector(row)?.click()];
  }
  function* all() {
    for (const [kind, tab] of [["top-down", "flame"], ["invert", "inverted"], ["table", "table"]]) {
      yield* click(kind, `show-${tab}`);
      yield* tab === "table" ? table() : zoom();
      yield* search();
      yield* choose("thread", "series");
      yield* drag();
      yield* choose("weight", "weight");
      yield* click("mine", "mine");
      yield* click("mine", "mine");
    }
    yield* click("next match", "find");
    for (const link of document.querySelectorAll("#findings a")) yield ["finding", () => link.click()];
  }
  globalThis.interactions = all();
}

// Runs in the page. Reading a pixel makes the browser finish painting the canvas.
async function timeNext() {
  const { value } = globalThis.interactions.next();
  if (!value) return null;
  const canvas = document.getElementById("canvas");
  await new Promise(requestAnimationFrame);
  const start = performance.now();
  value[1]();
  while (canvas.ariaBusy === "true") await new Promise(requestAnimationFrame);
  document.body.getBoundingClientRect();
  canvas.getContext("2d").getImageData(0, 0, 1, 1);
  const ms = performance.now() - start;
  await new Promise(requestAnimationFrame);
  return { kind: value[0], ms };
}

async function measure(browser, path) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const cpuOf = ({ metrics }) => 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
  const cpu = async () => cpuOf(await session.send("Performance.getMetrics"));
  // A time stamp makes the browser report its metrics as of that moment.
  await page.addInitScript(() => {
    const mark = performance.mark.bind(performance);
    performance.mark = (name) => (console.timeStamp(name), mark(name));
  });
  const drawn = new Promise((resolve) => session.once("Performance.metrics", resolve));
  await page.goto(pathToFileURL(path).href);
  const times = { draw: { ms: await waitUntilDrawn(page), cpu_ms: cpuOf(await drawn) } };
  // A reader looks before acting, and meanwhile the page works ahead.
  await page.waitForFunction(() => !document.getElementById("mine") || "prepared" in document.body.dataset);
  await page.evaluate(defineInteractions);
  for (let before = await cpu(), done; (done = await page.evaluate(timeNext)); ) {
    const now = await cpu();
    const { ms = 0, cpu_ms = 0 } = times[done.kind] ?? {};
    times[done.kind] = { ms: Math.max(ms, done.ms), cpu_ms: Math.max(cpu_ms, now - before) };
    before = now;
  }
  const leftOut = await page.textContent("#pruning");
  await page.close();
  return { times, leftOut };
}

if (process.argv.length !== 3) {
  console.error("usage: node bench/page.mjs PAGE.html");
  process.exit(2);
}
const path = process.argv[2];
const bytes = statSync(path).size;
const browser = await launchChromium();
try {
  const loads = [];
  while (loads.length < LOADS) loads.push(await measure(browser, path));
  const median = (kind, key) =>
    Math.round(loads.map(({ times }) => times[kind][key]).sort((a, b) => a - b)[LOADS >> 1]);
  const { draw, ...interactions } = Object.fromEntries(
    Object.keys(loads[0].times).map((kind) => [kind, { ms: median(kind, "ms"), cpu_ms: median(kind, "cpu_ms") }]),
  );
  console.log(JSON.stringify({ bytes, draw, interactions, left_out: loads[0].leftOut || null }));
} finally {
  await browser.close();
}
