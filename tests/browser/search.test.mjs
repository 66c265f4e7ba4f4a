// Finding functions by their names as shown, and stepping through the matches.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ask, clickAt, colorAt, current, frameAt, press, rows, search, withPage, writeProfile } from "./harness.mjs";

await test("names are found as they are shown, and in full", () => {
  const push = "alloc::vec::Vec<T,A>::push";
  const stacks = [
    `main;${push} 100`,
    "main;app::SmallVec::push 7",
    "main;process (encoder.py:3) 565",
    "main;process (decoder.py:8) 235",
    "main;process_all 11",
    "main;ns::Matrix::operator[](unsigned long) const 13",
  ];
  const profile = writeProfile(`${stacks.join("\n")}\n`);
  return withPage(["flame", profile], async (page) => {
    await press(page, "3");
    for (const label of await page.locator("#table .label").allTextContents()) {
      assert.equal(await search(page, label), ask("top", profile, "--focus", label).total, label);
      assert.ok((await page.locator("#table .label").allTextContents()).includes(label), label);
    }
    const found = { "Vec::push": 107, [push]: 100, "process (encoder.py)": 565, process: 811, "Vec::pu…": 100 };
    for (const [text, weight] of Object.entries(found)) assert.equal(await search(page, text), weight, text);
    assert.equal(await search(page, " process_all "), 11);

    await search(page, "");
    await page.click('#table .label:text-is("process (decoder.py)")');
    await page.click("#find");
    assert.equal(await page.textContent("#matched"), "235 samples (25.2%) in 1 function");
    assert.deepEqual(await current(page), ["process (decoder.py)", 235]);
    await press(page, "3");
    assert.deepEqual(await rows(page, "#table"), [["process", 235, 235]]);
  });
});

await test("each match comes on screen, however narrow or deep, and wherever the zoom was", () => {
  const deep = Array.from({ length: 80 }, (_, depth) => `d${depth}`).join(";");
  const profile = writeProfile(`main;big 900000\nmain;a;needle;leaf 30\nmain;a 90000\nmain;b;${deep};needle;leaf 2\n`);
  return withPage(["flame", profile], async (page) => {
    const place = () => page.textContent("#place");
    /** Of the rows in view, by a point near the left edge. */
    const matchIsDrawn = async () => {
      const top = await page.$eval("#scroller", (scroller) => scroller.scrollTop);
      const colors = Array.from({ length: 40 }, (_, row) => colorAt(page, row, 0.04, 14 - (top % 19)));
      return (await Promise.all(colors)).includes("#f565e6");
    };
    await clickAt(page, 2, 0.5);
    await press(page, "3");
    await search(page, "needle");
    await page.click("#find");
    assert.deepEqual([await place(), await current(page), await matchIsDrawn()], ["1 of 2", ["needle", 30], true]);
    await page.click("#next");
    assert.deepEqual([await place(), await current(page), await matchIsDrawn()], ["2 of 2", ["needle", 2], true]);
    await press(page, "n");
    assert.deepEqual([await place(), await current(page)], ["1 of 2", ["needle", 30]]);
    await page.click("#previous");
    assert.deepEqual([await place(), await current(page)], ["2 of 2", ["needle", 2]]);

    await press(page, "0", "2", "n");
    assert.deepEqual([await place(), await current(page)], ["1 of 1", ["needle", 32]]);
    assert.deepEqual(await frameAt(page, 1, 0.5), ["leaf", 32]);
  });
});
