// A smoke test in a stock Firefox, which the FIREFOX variable may name: ./dev test firefox
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const PROFQ = resolve(process.env.PROFQ ?? inProject("build/profq"));
const PROFILE = inProject("examples/logdigest.json.gz");
const PATIENCE_MS = 180_000;

const top = (...args) => JSON.parse(execFileSync(PROFQ, ["top", PROFILE, "--json", ...args]));

async function zoomAndSearch(page) {
  const weightIn = (selector) => page.$eval(`${selector} data`, (each) => Number(each.value));
  const { total, functions } = top();
  assert.equal(await weightIn("#current"), total);

  const graph = await (await page.$("#canvas")).boundingBox();
  await page.mouse.click(graph.x + 20, graph.y + 28);
  const zoomed = await page.$eval("#current .name", (name) => name.textContent);
  assert.notEqual(zoomed, "all");
  await page.reload();
  await page.waitForSelector("body[data-drawn]");
  assert.equal(await page.$eval("#current .name", (name) => name.textContent), zoomed);

  await page.keyboard.press("/");
  await page.keyboard.type(functions[0].name);
  await page.keyboard.press("Enter");
  assert.equal(await weightIn("#matched"), top("--focus", functions[0].name).total);
  assert.match(await page.$eval("#place", (place) => place.value), /^1 of /);

  const strip = await (await page.$("#lanes")).boundingBox();
  await page.mouse.move(strip.x + 200, strip.y + 5);
  await page.mouse.down();
  await page.mouse.move(strip.x + 600, strip.y + 5);
  await page.mouse.up();
  const range = await page.$eval("#range", (chip) => chip.textContent);
  assert.equal(await weightIn("#scope"), top(...range.split(" ")).total);
}

await test("Firefox zooms, reloads, searches and chooses a range", async () => {
  const folder = mkdtempSync(join(dirname(PROFQ), "pages-"));
  const path = join(folder, "page.html");
  execFileSync(PROFQ, ["flame", PROFILE, "-o", path]);
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE_MS });
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.setDefaultTimeout(PATIENCE_MS);
    await page.setViewport({ width: 1200, height: 800 });
    await page.goto(pathToFileURL(path).href);
    await page.waitForSelector("body[data-drawn]");
    await zoomAndSearch(page);
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
});
