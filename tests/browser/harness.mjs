// Writes pages with the profq under test, which the PROFQ variable names, and opens them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium, waitUntilDrawn } from "./chromium.mjs";

const PROFQ = resolve(process.env.PROFQ ?? fileURLToPath(new URL("../../build/profq", import.meta.url)));
const ROW_HEIGHT = 19;
const PATIENCE_MS = 60_000;

// Not in the system's temporary folder, which a browser from a snap cannot read.
const folder = mkdtempSync(join(dirname(PROFQ), "pages-"));
const browser = await launchChromium();
let files = 0;

export async function cleanUp() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

export function writeProfile(content, name = `profile-${files++}`) {
  const path = join(folder, name);
  writeFileSync(path, content);
  return path;
}

function run(program, args, input) {
  const done = spawnSync(program, args, { encoding: "utf8", input, maxBuffer: Infinity });
  assert.equal(done.status, 0, done.stderr);
  return done.stdout;
}

export const ask = (...args) => JSON.parse(run(PROFQ, [...args, "--json", "--top", "0"]));

export const topRows = (...args) => ask("top", ...args).functions.map(({ name, self, total }) => [name, self, total]);

/** Runs a command line that the page prints, in a shell. */
export const askAsPrinted = (line) =>
  JSON.parse(run("sh", ["-c", `"$0" ${line.replace(/^profq /, "")} --json --top 0`, PROFQ]));

/** Runs profq with `args`, then `steps` on the page. Any request, dialog or message fails the test.
 * `input` goes to profq, and the other options to the browser. */
export async function withPage(args, steps, { input, ...options } = {}) {
  const path = join(folder, `page-${files++}.html`);
  run(PROFQ, [...args, "-o", path], input);
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, offline: true, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const problems = [];
  page.on("request", (request) => request.url().split("#")[0] === url || problems.push(request.url()));
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => (problems.push(dialog.message()), dialog.dismiss()));
  try {
    await page.goto(url);
    await waitUntilDrawn(page);
    await steps(page);
    assert.deepEqual(problems, []);
  } finally {
    await page.close();
  }
}

/** The exact values behind the rounded figures in an element. */
export const figures = (page, selector) =>
  page.$$eval(`${selector} data`, (all) => all.map((each) => Number(each.value)));

/** Each as its function's name, then its figures. */
export const rows = (page, selector) =>
  page.$$eval(`${selector} tr[data-func]`, (all) =>
    all.map((row) => [
      row.querySelector(".name").title,
      ...Array.from(row.querySelectorAll("data"), (each) => Number(each.value)),
    ]),
  );

/** The frame that the keys act on: its label, then its figures. */
export const current = async (page) => [await page.textContent("#current .name"), ...(await figures(page, "#current"))];

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Opens the page anew at this fragment, as a link that was sent does. */
export async function openAt(page, fragment) {
  const [url] = page.url().split("#");
  await page.goto("about:blank");
  await page.goto(url + fragment);
  await waitUntilDrawn(page);
}

/** Resolves once the page has answered the change of address that `action` causes. */
export async function navigate(page, action) {
  const handle = await page.evaluateHandle(() => ({
    done: new Promise((resolve) => addEventListener("popstate", () => resolve(), { once: true })),
  }));
  await action();
  await handle.evaluate(({ done }) => done);
}

export const fragmentOf = (page) => page.evaluate(() => location.hash);

export const goBack = (page) => navigate(page, () => page.evaluate(() => history.back()));

export async function chooseThread(page, name) {
  await page.selectOption("#series", await page.getAttribute(`#series option:has-text("${name}")`, "value"));
}

/** Resolves to the weight that it found. */
export async function search(page, pattern) {
  await page.fill("#search", pattern);
  return (await figures(page, "#matched"))[0];
}

/** From and to fractions of the strip's width. */
export async function drag(page, from, to) {
  const { x, y, width } = await page.locator("#lanes").boundingBox();
  await page.mouse.move(x + from * width, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 5);
  await page.mouse.up();
}

async function assertCallsAre(page, calls, message) {
  await page.evaluate(() => {
    for (let more; (more = document.querySelector("#calls table button")); ) more.click();
  });
  for (const side of ["callers", "callees"]) {
    const weighed = calls[side].filter(({ weight }) => weight).map(({ name, weight }) => [name, weight]);
    assert.deepEqual(await rows(page, `#${side}`), weighed, message);
  }
}

export async function assertCalls(page, name, ...args) {
  await page.click(`#table td[title="${name}"]`);
  const calls = ask("calls", name, ...args);
  assert.deepEqual(await figures(page, "#chosen"), [calls.function.self, calls.function.total]);
  await assertCallsAre(page, calls);
}

/** The open table and the chosen function's calls must be what the page's own command gives. Resolves to that. */
export async function assertTableIsItsCommand(page) {
  const line = await page.textContent("#command");
  const top = askAsPrinted(line.replace(/^profq calls ('[^']*'|\S+)/, "profq top")).functions;
  await page.$eval("#more", (more) => {
    while (!more.hidden) more.click();
  });
  const listed = top.filter(({ self, total }) => self || total).map(({ name, self, total }) => [name, self, total]);
  assert.deepEqual(await rows(page, "#table"), listed, line);
  assert.ok(listed.length, line);
  await assertCallsAre(page, askAsPrinted(line), line);
  return line;
}

/** `across` is a fraction of the graph's width. */
export async function pointAt(page, depth, across) {
  const { x, y, width } = await page.locator("#canvas").boundingBox();
  await page.mouse.move(x + across * width, y + (depth + 0.5) * ROW_HEIGHT);
}

export async function clickAt(page, depth, across) {
  await pointAt(page, depth, across);
  await page.mouse.down();
  await page.mouse.up();
}

/** What the tooltip says there: the name, then the path's figures; null if there is no frame. */
export async function frameAt(page, depth, across) {
  await pointAt(page, depth, across);
  if (await page.isHidden("#tooltip")) return null;
  return [await page.textContent("#tooltip .name"), ...(await figures(page, "#tooltip p:nth-child(2)"))];
}

/** As "#rrggbb": so many pixels down the frame, and by default under any label. */
export const colorAt = (page, depth, across, down = ROW_HEIGHT - 5) =>
  page.$eval(
    "#canvas",
    (canvas, [x, y]) => {
      // From a copy, since the browser warns when a canvas is read often.
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(canvas, -Math.floor(x * canvas.width), -y);
      const [red, green, blue] = copy.getImageData(0, 0, 1, 1).data;
      return `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
    },
    [across, depth * ROW_HEIGHT + down],
  );
