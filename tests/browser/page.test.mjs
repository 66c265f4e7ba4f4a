// The page in a real browser. Its figures must be those of profq's commands.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ask, cleanUp, clickAt, colorAt, current, figures, frameAt, press, rows, withPage, writeProfile,
} from "./harness.mjs";

const SMALL = writeProfile("main;parse;read 45\nmain;parse;token 15\nmain;render;read 30\nmain 10\n");
const SLOWER_COLOR = "#fb8a5c";
const MATCH_COLOR = "#f565e6";

/** Three threads of seeded, recursive stacks. Quarters add up exactly, in any order. */
function tangledProfile() {
  let state = 1;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  const frames = Array.from({ length: 12 }, (_, i) => ({ name: `${i % 3 ? "parse" : "emit"}_${i}` }));
  const profiles = ["reader", "writer", "timer"].map((name) => {
    const samples = Array.from({ length: 150 }, () => Array.from({ length: 1 + below(7) }, () => below(1 + below(12))));
    const weights = samples.map(() => (1 + below(40)) / 4);
    return { type: "sampled", name, unit: "none", startValue: 0, endValue: 2000, samples, weights };
  });
  const $schema = "https://www.speedscope.app/file-format-schema.json";
  return writeProfile(JSON.stringify({ $schema, shared: { frames }, profiles }));
}
const TANGLED = tangledProfile();

const topRows = (...args) => ask("top", ...args).functions.map(({ name, self, total }) => [name, self, total]);

async function chooseThread(page, name) {
  await page.selectOption("#series", await page.getAttribute(`#series option:has-text("${name}")`, "value"));
}

async function search(page, pattern) {
  await page.fill("#search", pattern);
  return (await figures(page, "#matched"))[0];
}

async function assertCalls(page, name, ...args) {
  await page.click(`#table td[title="${name}"]`);
  const calls = ask("calls", name, ...args);
  assert.deepEqual(await figures(page, "#chosen"), [calls.function.self, calls.function.total]);
  for (const side of ["callers", "callees"])
    assert.deepEqual(await rows(page, `#${side}`), calls[side].map((call) => [call.name, call.weight]));
}

await test("a click zooms, and the button resets", () =>
  withPage(["flame", SMALL], async (page) => {
    assert.deepEqual(await frameAt(page, 2, 0.59), ["parse", 60]);
    assert.deepEqual(await frameAt(page, 2, 0.61), ["render", 30]);
    assert.equal(await frameAt(page, 2, 0.91), null);
    await clickAt(page, 2, 0.3);
    assert.deepEqual(await current(page), ["parse", 60]);
    assert.deepEqual(await frameAt(page, 3, 0.74), ["read", 45]);
    assert.deepEqual(await frameAt(page, 3, 0.76), ["token", 15]);
    assert.equal(await colorAt(page, 3, 0.99), await colorAt(page, 3, 0.76));
    await page.click("#reset");
    assert.deepEqual(await frameAt(page, 3, 0.76), ["read", 30]);
  }));

await test("the inverted graph starts from self weights", () =>
  withPage(["flame", SMALL, "--invert"], async (page) => {
    assert.deepEqual(await frameAt(page, 1, 0.74), ["read", 75]);
    assert.deepEqual(await frameAt(page, 2, 0.44), ["parse", 45]);
    assert.deepEqual(await frameAt(page, 2, 0.46), ["render", 30]);
    assert.deepEqual(await frameAt(page, 1, 0.95), ["main", 10]);
    assert.equal(await frameAt(page, 2, 0.95), null);
    await page.click("#show-flame");
    assert.deepEqual(await frameAt(page, 1, 0.74), ["main", 100]);
  }));

await test("a search marks frames, and finds the weight that --focus keeps", async () => {
  await withPage(["flame", SMALL], async (page) => {
    await search(page, "^re[a]");
    assert.equal(await page.textContent("#matched"), "75 samples (75.0%) in 1 function");
    assert.equal(await colorAt(page, 3, 0.2), MATCH_COLOR);
    assert.notEqual(await colorAt(page, 2, 0.2), MATCH_COLOR);
    await search(page, "(");
    assert.equal(await page.getAttribute("#search", "aria-invalid"), "true");
  });
  await withPage(["flame", TANGLED], async (page) => {
    for (const pattern of ["emit", "_1$", "(?i)PARSE_[245]"])
      assert.equal(await search(page, pattern), ask("top", TANGLED, "--focus", pattern).total);
  });
});

await test("the table is top's, sorts, and leads to callers and callees", () =>
  withPage(["flame", TANGLED], async (page) => {
    await page.click("#show-table");
    assert.deepEqual(await rows(page, "#table"), topRows(TANGLED));
    await page.click('th button:text-is("Total")');
    assert.deepEqual(await rows(page, "#table"), topRows(TANGLED, "--sort", "total"));
    await page.click('th button:text-is("Function")');
    assert.deepEqual(await rows(page, "#table"), topRows(TANGLED, "--sort", "name"));
    await assertCalls(page, "emit_0", TANGLED);
    await page.click('#callers td[title="parse_1"]');
    assert.equal(await page.textContent("#chosen .name"), "parse_1");
  }));

await test("the inverted graph's widest path is that of tree --invert", () =>
  withPage(["flame", TANGLED, "--invert"], async (page) => {
    const { nodes } = ask("tree", TANGLED, "--invert", "--min-pct", "0");
    const path = nodes.slice(0, nodes.findIndex((node, at) => at && node.parent !== nodes[at - 1].id));
    assert.ok(path.length > 3);
    for (const { name, total } of path) {
      await press(page, "ArrowDown", "Enter");
      assert.deepEqual(await current(page), [name, total]);
    }
  }));

await test("choosing a thread is --thread", () =>
  withPage(["flame", TANGLED], async (page) => {
    const args = [TANGLED, "--thread", "writer"];
    await chooseThread(page, "writer");
    assert.deepEqual(await current(page), ["all", ask("top", ...args).total]);
    await page.click("#show-inverted");
    assert.deepEqual(await frameAt(page, 1, 0.01), topRows(...args)[0].slice(0, 2));
    await page.click("#show-table");
    assert.deepEqual(await rows(page, "#table"), topRows(...args));
    await assertCalls(page, "parse_2", ...args);
    assert.equal(await search(page, "emit_[36]"), ask("top", ...args, "--focus", "emit_[36]").total);
  }));

await test("a pruned page says so, and its figures are exact or marked as bounds", () =>
  withPage(["flame", TANGLED, "--max-frames", "60"], async (page) => {
    assert.match(await page.textContent("#pruning"), /\d+ frames, [\d.]+% of the weight/);
    assert.equal(await search(page, "parse_4"), ask("top", TANGLED, "--focus", "parse_4").total);
    const whole = ask("top", TANGLED, "--focus", "parse_[45]");
    assert.ok((await search(page, "parse_[45]")) < whole.total);
    const [, most] = /^≥ .* at most ([\d.]+)%/.exec(await page.textContent("#matched"));
    assert.ok(Number(most) >= (100 * whole.total) / whole.unfiltered_total);
    await search(page, "");

    await page.click("#show-table");
    assert.deepEqual(await rows(page, "#table"), topRows(TANGLED));
    await assertCalls(page, "emit_0", TANGLED);
    assert.doesNotMatch(await page.textContent("#functions"), /≥/);
    await chooseThread(page, "timer");
    const selves = (all) => all.filter(([, self]) => self).map(([name, self]) => [name, self]);
    assert.deepEqual(selves(await rows(page, "#table")), selves(topRows(TANGLED, "--thread", "timer")));
    assert.match(await page.textContent("#table tbody td:nth-child(3)"), /^≥ /);
  }));

await test("a diff colours the caller that explains a spread slowdown", () => {
  const side = (each) =>
    writeProfile(Array.from({ length: 50 }, (_, at) => `main;render;step${at} ${each}\n`).join(""));
  return withPage(["diff", side(40), side(56)], async (page) => {
    assert.deepEqual(await frameAt(page, 2, 0.5), ["render", 2000, 2800, 800]);
    assert.equal(await colorAt(page, 2, 0.5), SLOWER_COLOR);
    assert.notEqual(await colorAt(page, 1, 0.5), SLOWER_COLOR);
    await page.click("#show-table");
    assert.match(await page.textContent("#table"), /render with its callees/);
  });
});

await test("a diff has diff's figures, and colour only where they are significant", () => {
  const before = writeProfile("main;hash 1000\nmain;sort 1000\nmain;old 1000\n");
  const after = writeProfile("main;hash 2000\nmain;sort 1010\n");
  return withPage(["diff", before, after], async (page) => {
    assert.deepEqual(await frameAt(page, 2, 0.49), ["hash", 1000, 2000, 1000]);
    assert.deepEqual(await frameAt(page, 2, 0.99), ["old", 1000, 0, -1000]);
    assert.equal(await colorAt(page, 2, 0.49), SLOWER_COLOR);
    assert.equal(await colorAt(page, 2, 0.7), await colorAt(page, 1, 0.7));
    assert.notEqual(await colorAt(page, 2, 0.9), await colorAt(page, 1, 0.9));
    await page.selectOption("#series", { label: "Widths: after" });
    assert.deepEqual(await frameAt(page, 2, 0.99), ["sort", 1000, 1010, 10]);
    await page.click("#show-table");
    const changes = ask("diff", before, after).changes.map((each) => [each.name, each.before, each.after, each.delta]);
    assert.deepEqual(await rows(page, "#table"), changes);
    assert.deepEqual(await rows(page, "#callers"), [["main", 1000, 2000, 1000]]);
  });
});

await test("negative and huge weights keep their values", () => {
  const profile = writeProfile("main;freed -3000000000000\nmain;kept 9000000000001\n");
  return withPage(["flame", profile], async (page) => {
    assert.deepEqual(await frameAt(page, 2, 0.76), ["freed", -3000000000000]);
    await press(page, "3");
    assert.deepEqual((await rows(page, "#table")).sort(), topRows(profile).sort());
  });
});

await test("everything can be done by keyboard", () =>
  withPage(["flame", SMALL], async (page) => {
    const after = async (...keys) => (await press(page, ...keys), current(page));
    assert.deepEqual(await after("ArrowDown", "j", "ArrowRight"), ["render", 30]);
    await press(page, "Enter");
    assert.deepEqual(await frameAt(page, 3, 0.01), ["read", 30]);
    assert.deepEqual(await after("Backspace"), ["all", 100]);
    assert.deepEqual(await after("/", "r", "e", "a", "Enter", "n"), ["read", 45]);
    assert.deepEqual(await after("n"), ["read", 30]);
    assert.deepEqual(await after("Escape", "2", "j"), ["read", 75]);
    await press(page, "c");
    assert.deepEqual(await rows(page, "#callers"), [["parse", 45], ["render", 30]]);
    await press(page, "Enter", "j", "Enter");
    assert.equal(await page.textContent("#chosen .name"), "render");
    await press(page, "?");
    assert.ok(await page.isVisible("#help"));
  }));

await test("it follows the system's dark theme until told otherwise", () => {
  const steps = async (page) => {
    const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    assert.equal(await background(), "rgb(20, 23, 28)");
    await press(page, "d");
    assert.equal(await background(), "rgb(255, 255, 255)");
  };
  return withPage(["flame", SMALL], steps, { colorScheme: "dark" });
});

await test("warnings are shown, also when no sample is left", () =>
  withPage(["flame", SMALL, "--focus", "absent"], async (page) => {
    const messages = ask("top", SMALL, "--focus", "absent").warnings.map((warning) => warning.message);
    assert.equal(messages.length, 1);
    assert.deepEqual(await page.locator("#warnings li").allTextContents(), messages);
    await press(page, "j", "2", "j", "3", "j", "Enter");
    assert.deepEqual(await rows(page, "#table"), []);
  }));

await test("hostile names stay text", () => {
  const names = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "]]><!--\"'", "__proto__"];
  const lines = [...names, "bad\xff\x1b"].map((name, at) => `${name} ${9 - at}\n`);
  const profile = writeProfile(Buffer.from(lines.join(""), "latin1"));
  return withPage(["flame", profile, "--title", names[0]], async (page) => {
    assert.equal(await page.title(), names[0]);
    assert.deepEqual(await frameAt(page, 1, 0.3), [names[1], 8]);
    await press(page, "3");
    assert.deepEqual((await rows(page, "#table")).map(([name]) => name), [...names, "bad\\xff\\x1b"]);
    await page.click("#find");
    assert.deepEqual(await figures(page, "#matched"), [9]);
    assert.equal(await page.locator("img, script").count(), 3);
  });
});

await test("a stack of 100,000 frames", () => {
  const profile = writeProfile(`${Array.from({ length: 100_000 }, (_, depth) => `f${depth % 7}`).join(";")} 5\n`);
  return withPage(["flame", profile], async (page) => {
    assert.deepEqual(await frameAt(page, 9, 0.5), ["f1", 5]);
    await clickAt(page, 20, 0.5);
    assert.deepEqual(await current(page), ["f5", 5]);
    assert.ok((await page.$eval("#scroller", (scroller) => scroller.scrollTop)) > 0, "its callees come into view");
    await press(page, "2");
    assert.deepEqual(await frameAt(page, 1, 0.5), ["f4", 5]);
    await press(page, "3");
    assert.deepEqual(await rows(page, "#table"), topRows(profile));
  });
});

await cleanUp();
