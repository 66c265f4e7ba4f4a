// The graph and the table, whose figures must be those of profq's commands.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fitLabel } from "../../src/output/flame/page/format.js";
import {
  ask, assertCalls, assertTableIsItsCommand, chooseThread, clickAt, colorAt, current, figures, frameAt, press, rows,
  search, topRows, withPage, writeProfile,
} from "./harness.mjs";
import { CALL_GRAPH, SMALL, TANGLED } from "./profiles.mjs";

const MATCH_COLOR = "#f565e6";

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
    assert.match(await page.textContent("#scope"), /^[\d,.]+ samples on thread writer$/);
    assert.deepEqual(await figures(page, "#scope"), [ask("top", ...args).total]);
    await page.click("#show-inverted");
    assert.deepEqual(await frameAt(page, 1, 0.01), topRows(...args)[0].slice(0, 2));
    await page.click("#show-table");
    assert.deepEqual(await rows(page, "#table"), topRows(...args));
    await assertCalls(page, "parse_2", ...args);
    assert.equal(await search(page, "emit_[36]"), ask("top", ...args, "--focus", "emit_[36]").total);
    assert.ok(await page.isHidden("#no-rows"));
    await search(page, "absent");
    assert.match(await page.innerText("#listing"), /No function here matches the search/);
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

await test("callers have headings, a share of the function, and a row for no caller", () => {
  const profile = writeProfile("main;grow;malloc 50\n0x0;malloc 30\nmalloc 20\nmain;idle 100\n");
  return withPage(["flame", profile], async (page) => {
    await press(page, "3");
    await assertCalls(page, "malloc", profile);
    const cells = await page.$$eval("#callers tr", (all) => all.map((row) => [...row.cells].map((c) => c.innerText)));
    assert.deepEqual(cells, [
      ["Samples", "Of all", "Of its total", "Caller"],
      ["50", "25.0%", "50.0%", "grow"],
      ["30", "15.0%", "30.0%", "0x0 no real address: the stack could not be followed further"],
      ["20", "10.0%", "20.0%", "no caller the stack starts here"],
    ]);
  });
});

await test("a call graph's totals and calls are its own, and not those of estimated stacks", () =>
  withPage(["flame", CALL_GRAPH], async (page) => {
    await press(page, "3");
    for (const weight of ["0", "1"]) {
      await page.selectOption("#weight", weight);
      await page.click('#table td[title="even"]');
      await assertTableIsItsCommand(page);
    }
  }));

await test("negative and huge weights keep their values", () => {
  const profile = writeProfile("main;freed -3000000000000\nmain;kept 9000000000001\n");
  return withPage(["flame", profile], async (page) => {
    assert.deepEqual(await frameAt(page, 2, 0.76), ["freed", -3000000000000]);
    await press(page, "3");
    assert.match(await page.textContent("#table"), /9,000,000,000,001.*-3,000,000,000,000/);
    assert.deepEqual((await rows(page, "#table")).sort(), topRows(profile).sort());
  });
});

await test("ties are rounded as the commands round them", () =>
  withPage(["flame", writeProfile("a 0.125\nb 0.375\nc 1.5\n")], async (page) => {
    await press(page, "3");
    assert.match(await page.textContent("#table"), /0\.38.*18\.8%.*0\.12.*6\.2%/);
  }));

await test("a clipped label keeps its characters whole", () => {
  assert.equal(fitLabel("🔥".repeat(9), 6), "🔥🔥…");
  assert.equal(fitLabel("🔥".repeat(9), 7), "🔥🔥🔥…");
});

await test("everything can be done by keyboard", () =>
  withPage(["flame", SMALL], async (page) => {
    const after = async (...keys) => (await press(page, ...keys), current(page));
    assert.deepEqual(await after("ArrowDown", "j", "ArrowRight"), ["render", 30]);
    await press(page, "Enter");
    assert.deepEqual(await frameAt(page, 3, 0.01), ["read", 30]);
    assert.deepEqual(await after("Backspace"), ["all", 100]);
    assert.deepEqual(await after("/", "r", "e", "a", "Enter"), ["read", 45]);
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

await test("keys work after a control was clicked", () =>
  withPage(["flame", TANGLED], async (page) => {
    const clicks = [
      () => page.click("#theme"),
      () => page.click("#reset"),
      () => page.click("h1"),
      () => page.click("#show-flame"),
      async () => (await page.focus("#series"), await page.dispatchEvent("#series", "pointerdown"), choose()),
    ];
    const choose = () => chooseThread(page, "timer");
    for (const click of clicks) {
      await click();
      const [before] = await current(page);
      await press(page, "ArrowDown", "Enter");
      assert.notEqual((await current(page))[0], before);
      assert.ok(await page.isEnabled("#reset"));
      if (click !== clicks[0]) await press(page, "0");
    }
    await press(page, "t", "3");
    assert.ok(await page.isVisible("#table"));
    await page.click('th button:text-is("Total")');
    const first = await page.textContent("#chosen .name");
    await press(page, "ArrowDown");
    assert.notEqual(await page.textContent("#chosen .name"), first);
  }));

function contrast(...colors) {
  const [light, dark] = colors
    .map((color) => [1, 3, 5].map((at) => ((parseInt(color.slice(at, at + 2), 16) / 255 + 0.055) / 1.055) ** 2.4))
    .map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
    .sort((a, b) => b - a);
  return light / dark;
}

await test("in the dark, the cursor and the labels of ancestors stand out", () => {
  const steps = async (page) => {
    for (const depth of [0, 1]) {
      const [lining, line, fill] = await Promise.all([18, 17, 9].map((down) => colorAt(page, depth, 0.5, down)));
      assert.ok(contrast(line, fill) > 4.5 && contrast(lining, "#14171c") > 4.5, `${lining} ${line} ${fill}`);
      await press(page, "j");
    }
    await press(page, "Enter");
    assert.ok(contrast(await colorAt(page, 1, 0.5), "#16191d") > 7);
  };
  return withPage(["flame", SMALL], steps, { colorScheme: "dark" });
});

await test("a narrow window shows names, and room for the graph", async () => {
  const name = "app::parser::Reader::read_all_the_records_of_a_file";
  const [before, after] = [1000, 2000].map((weight) => writeProfile(`main;${name} ${weight}\nmain;rest 500\n`));
  const steps = async (page) => {
    const assertShown = async (selector) => {
      const element = page.locator(selector).first();
      const { x, width } = await element.boundingBox();
      assert.equal(await element.innerText(), name);
      assert.ok(x >= 0 && width > 150 && x + width <= 380, `${selector} is ${width} wide at ${x}`);
      assert.ok(await element.evaluate((each) => each.scrollWidth <= each.clientWidth), `${selector} is cut`);
    };
    await press(page, "j", "j");
    await assertShown("#current .name");
    assert.ok((await page.locator("#scroller").boundingBox()).height > 19 * 20);
    await press(page, "3");
    await assertShown("#table td.name");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  };
  for (const args of [["flame", after], ["diff", before, after]])
    await withPage(args, steps, { viewport: { width: 380, height: 700 } });
});

await test("in a narrow window, callers come on screen, and a very long name leaves room", async () => {
  const name = "long_name".repeat(400);
  const [before, after] = [1000, 2000].map((weight) => writeProfile(`main;${name} ${weight}\nmain;rest 500\n`));
  const steps = async (page) => {
    const assertOnScreen = async (selector, tallest = 100) => {
      const { y, height } = await page.locator(selector).first().boundingBox();
      assert.ok(y >= 0 && y + height <= 701 && height < tallest, `${selector} is ${height} high at ${y}`);
    };
    await assertOnScreen("header", 450);
    await press(page, "j", "j");
    await assertOnScreen("#current");
    await page.click("#show-calls");
    for (const selector of ["#table tbody tr", "#callers [data-func]", "#chosen data"]) await assertOnScreen(selector);
  };
  for (const args of [["flame", after], ["diff", before, after]])
    await withPage(args, steps, { viewport: { width: 380, height: 700 } });
});

await test("warnings are shown, also when no sample is left", () =>
  withPage(["flame", SMALL, "--focus", "absent"], async (page) => {
    const messages = ask("top", SMALL, "--focus", "absent").warnings.map((warning) => warning.message);
    assert.equal(messages.length, 1);
    assert.deepEqual(await page.locator("#warnings li").allTextContents(), messages);
    assert.ok(await page.isVisible("#empty"));
    await press(page, "j", "2", "j", "3", "j", "Enter");
    assert.deepEqual(await rows(page, "#table"), []);
  }));

await test("hostile names stay text", () => {
  const names = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "]]><!--\"'", "__proto__"];
  const lines = [...names, "bad\xff\x1b"].map((name, at) => `${name} ${9 - at}\n`);
  const profile = writeProfile(Buffer.from(lines.join(""), "latin1"));
  return withPage(["flame", profile, "--title", names[0]], async (page) => {
    assert.equal(await page.title(), names[0]);
    assert.deepEqual(await frameAt(page, 1, 0.3), ["<img src=x onerror=alert>", 8]);
    assert.equal(await page.textContent("#tooltip .full-name"), names[1]);
    await press(page, "3");
    assert.deepEqual((await rows(page, "#table")).map(([name]) => name), [...names, "bad\\xff\\x1b"]);
    await page.click("#find");
    assert.deepEqual(await figures(page, "#matched"), [9]);
    await page.reload();
    await page.waitForSelector("body[data-drawn]");
    assert.deepEqual(await figures(page, "#matched"), [9]);
    assert.equal(await page.locator("img, script").count(), 1);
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
