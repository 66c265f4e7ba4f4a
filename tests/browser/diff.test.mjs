// The page of a comparison.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ask, colorAt, current, figures, frameAt, navigate, rows, withPage, writeProfile } from "./harness.mjs";

const SLOWER_COLOR = "#fb8a5c";

await test("a diff colours the caller that explains a spread slowdown", () => {
  const side = (each) =>
    writeProfile(Array.from({ length: 50 }, (_, at) => `main;render;step${at} ${each}\n`).join(""));
  return withPage(["diff", side(40), side(56)], async (page) => {
    assert.match(await page.title(), /; render with its callees is 40.0% slower$/);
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
    await page.reload();
    await page.waitForSelector("body[data-drawn]");
    assert.equal(await page.locator("#series option:checked").textContent(), "Widths: after");
  });
});

await test("a diff names what changed, and tells a path's change from the function's", () => {
  const before = writeProfile("main;index;hash 500\nmain;save;hash 100\nmain;sort 1000\n");
  const after = writeProfile("main;index;hash 950\nmain;save;hash 103\nmain;sort 1000\n");
  return withPage(["diff", before, after], async (page) => {
    assert.match(await page.title(), /\+28.3% in all .*; hash is 75.5% slower$/);
    const [change] = ask("diff", before, after).changes;
    assert.deepEqual(await figures(page, "#findings"), [change.before, change.after, change.delta]);
    await navigate(page, () => page.click("#findings a"));
    assert.deepEqual(await current(page), ["hash", 500, 950, 450]);
    assert.match(await page.textContent("#current"), /This path: 500 → 950 samples, \+450 \(\+90.0%\)/);
    assert.match(await page.textContent("#current-change"), /all paths.*: 600 → 1,053 samples, \+453 \(\+75.5%\)/);
    assert.match(await page.textContent("#matched"), /\+453 .* in 1 function, with callees$/);
    await page.click("#show-calls");
    assert.match(await page.innerText("#table tbody tr"), /\+453\s+\+75.5%\s+hash/);
    for (const control of ["#strip", "#weight", "#mine", "#source"]) assert.ok(await page.isHidden(control));
  });
});
