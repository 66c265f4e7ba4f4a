// The address holds the view.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  chooseThread, clickAt, current, drag, fragmentOf, frameAt, goBack, openAt, press, withPage, writeProfile,
} from "./harness.mjs";
import { SMALL, STAGED } from "./profiles.mjs";

/** All that a reader could tell two views apart by. */
const sight = (page) =>
  page.evaluate(() => ({
    text: document.body.innerText,
    controls: [...document.querySelectorAll("select, input")].map((each) => [each.value, each.checked]),
    tab: document.querySelector('nav [aria-pressed="true"]').id,
  }));

await test("a link brings the view back, and Back undoes one step", () =>
  withPage(["flame", STAGED], async (page) => {
    const steps = [
      () => page.selectOption("#weight", "1"),
      () => chooseThread(page, "helper"),
      () => drag(page, 0.2, 0.8),
      () => page.click("#mine"),
      () => clickAt(page, 2, 0.1),
      () => press(page, "/", "g", "r", "o"),
      () => page.click("#show-inverted"),
      () => page.click("#show-table"),
      () => page.click('#table td[title="grow"]'),
    ];
    const seen = [];
    const look = async () => {
      await page.mouse.move(0, 0);
      return { fragment: await fragmentOf(page), ...(await sight(page)) };
    };
    for (const step of steps) {
      seen.push(await look());
      await step();
    }
    const last = await look();
    assert.equal(new Set([...seen, last].map(({ fragment }) => fragment)).size, steps.length + 1);
    for (const before of [...seen].reverse()) {
      await goBack(page);
      assert.deepEqual(await look(), before);
    }
    for (const view of [seen[6], last]) {
      await openAt(page, view.fragment);
      assert.deepEqual(await look(), view);
    }
  }));

await test("the zoom stays where its path exists", () =>
  withPage(["flame", STAGED], async (page) => {
    const zoomed = async () => (await current(page))[0];
    await press(page, "/", ..."merge", "Enter", "Enter", "Escape");
    await chooseThread(page, "main");
    assert.equal(await zoomed(), "merge");
    await chooseThread(page, "helper");
    assert.equal(await zoomed(), "run");
    await chooseThread(page, "All");
    await press(page, "2");
    assert.deepEqual([(await frameAt(page, 1, 0.99))[0], (await frameAt(page, 2, 0.99))[0]], ["merge", "run"]);
    await press(page, "1", "m");
    assert.equal(await zoomed(), "merge");
    await press(page, "0", "j", "j", "Enter");
    const own = await current(page);
    await press(page, "m");
    assert.deepEqual(await current(page), own);
    await press(page, "0", "2");
    await press(page, "/", ..."compare", "Enter", "Enter", "Escape", "j", "Enter", "1");
    assert.equal(await zoomed(), "compare");
    assert.equal((await frameAt(page, 4, 0.99))[0], "libc.so.6!qsort");
  }));

await test("a link, a reload and Back come to the match that was stepped to", () => {
  const deep = Array.from({ length: 80 }, (_, depth) => `d${depth}`).join(";");
  const profile = writeProfile(`main;needle 500\nmain;${deep};needle 300\nmain;rare;${deep};needle 1\n`);
  return withPage(["flame", profile], async (page) => {
    const look = async () => [await current(page), await page.$eval("#scroller", ({ scrollTop }) => scrollTop > 1000)];
    await press(page, "/", ..."nee", "Enter", "n");
    const links = [[await fragmentOf(page), 300]];
    await press(page, "n");
    links.push([await fragmentOf(page), 1]);
    await goBack(page);
    assert.deepEqual(await look(), [["needle", 300], true]);
    for (const [fragment, weight] of links) {
      await openAt(page, fragment);
      assert.deepEqual(await look(), [["needle", weight], true]);
    }
    await page.reload();
    await page.waitForSelector("body[data-drawn]");
    assert.deepEqual(await look(), [["needle", 1], true]);
  });
});

await test("each search is a step for Back, and Backspace only ever zooms out", () =>
  withPage(["flame", SMALL], async (page) => {
    await press(page, "/", ..."read", "Enter", "/", ..."token", "Enter");
    await goBack(page);
    assert.equal(await page.inputValue("#search"), "read");
    await openAt(page, "");
    await press(page, "j", "Enter", "j", "Enter", "j", "Enter");
    const link = await fragmentOf(page);
    await goBack(page);
    await press(page, "Backspace");
    assert.deepEqual(await current(page), ["main", 100]);
    await openAt(page, link);
    await press(page, "Backspace");
    assert.deepEqual(await current(page), ["all", 100]);
  }));

await test("the legend follows what is chosen, wherever a link started", () =>
  withPage(["flame", STAGED], async (page) => {
    const legend = () => page.locator("#legend li").allTextContents();
    const whole = await legend();
    await openAt(page, "#thread=helper+(11)&time=1.2s..1.8s");
    assert.deepEqual([await current(page), await legend()], [["all", 0], ["narrow frames"]]);
    await page.click("#range");
    assert.deepEqual(await legend(), whole);
  }));

await test("a stale or garbled address falls back, and stays text", () =>
  withPage(["flame", SMALL], async (page) => {
    const first = await sight(page);
    await clickAt(page, 2, 0.3);
    await openAt(page, `${await fragmentOf(page)}.gone.x`);
    assert.deepEqual(await current(page), ["parse", 60]);
    await openAt(page, "#tab=constructor&weight=cpu&thread=9&time=1s..x&only=&mine=1&zoom=..&function=all&%E0%A4%A&=");
    assert.deepEqual(await sight(page), first);
    const markup = "<img src=x onerror=alert(1)>(";
    await openAt(page, `#tab=table&match=x.&function=${markup}&search=${encodeURIComponent(markup)}`);
    assert.equal(await page.inputValue("#search"), markup);
    assert.equal(await page.locator("img").count(), 0);
  }));
