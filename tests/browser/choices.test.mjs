// Time, weights, own code, findings and source lines. Each must give what its option gives.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import {
  ask, askAsPrinted, assertTableIsItsCommand, chooseThread, current, drag, figures, fragmentOf, frameAt, navigate,
  openAt, press, rows, topRows, withPage, writeProfile,
} from "./harness.mjs";
import { MARKER, SMALL, STAGED, STAGED_TEXT, TANGLED, TRACED } from "./profiles.mjs";

const chosenTime = async (page) => (await page.textContent("#range")).split(" ");

async function pointInLane(page, title, across) {
  const lane = await page.locator("#lane-titles > *").filter({ hasText: title }).boundingBox();
  const { x, width } = await page.locator("#lanes").boundingBox();
  await page.mouse.move(x + across * width, lane.y + lane.height / 2);
}

async function clickInLane(page, title, across) {
  await pointInLane(page, title, across);
  await page.mouse.down();
  await page.mouse.up();
}

await test("a dragged range is --time, with any weight, thread and --mine", () =>
  withPage(["flame", STAGED], async (page) => {
    await drag(page, 0.7, 0.2);
    assert.deepEqual(await chosenTime(page), ["--time", "0.6s..2.1s"]);
    assert.deepEqual(await current(page), ["all", ask("top", STAGED, "--time", "0.6s..2.1s").total]);
    assert.match(await page.textContent("#scope"), /from 600 ms to 2.10 s/);
    await press(page, "3");
    assert.deepEqual(await rows(page, "#table"), topRows(STAGED, "--time", "0.6s..2.1s"));
    await page.selectOption("#weight", { label: "Weight: samples" });
    await page.click("#lane-titles button:has-text('helper')");
    await page.click("#mine");
    await drag(page, 0.9, 1.2);
    assert.match(await assertTableIsItsCommand(page), / --weight samples --thread helper --time 2.7s\.\. --mine$/);
    await press(page, "r", "ArrowLeft", "Shift+ArrowLeft");
    assert.match(await assertTableIsItsCommand(page), / --time 2.68s\.\.2.96s /);
    await page.click("#range");
    assert.doesNotMatch(await assertTableIsItsCommand(page), /--time/);
  }));

await test("the first picture does not wait for the other weights", () =>
  withPage(["flame", STAGED], async (page) => {
    await page.addInitScript(() => {
      globalThis.events = [];
      globalThis.DecompressionStream = class extends DecompressionStream {
        constructor(format) {
          super(format);
          globalThis.events.push("inflate");
        }
      };
      const mark = performance.mark.bind(performance);
      performance.mark = (name) => (globalThis.events.push(name), mark(name));
      const wait = setTimeout;
      globalThis.setTimeout = (resume, delay) => wait(() => (globalThis.events.push("turn"), resume()), delay);
    });
    await openAt(page, "#tab=flame");
    const events = await page.evaluate(() => globalThis.events);
    const others = (await page.locator("#weight option").count()) - 1;
    assert.ok(others > 0);
    const later = events.slice(events.indexOf("drawn") + 1);
    assert.equal(later[0], "turn");
    assert.equal(later.filter((event) => event === "inflate").length, others);
  }));

await test("a weight that is chosen before it is unpacked shows its own figures", () =>
  withPage(["flame", STAGED], async (page) => {
    await page.addInitScript(() => {
      const mark = performance.mark.bind(performance);
      performance.mark = (name) => {
        const weight = document.getElementById("weight");
        weight.selectedIndex = 1;
        weight.dispatchEvent(new Event("change"));
        return mark(name);
      };
    });
    await openAt(page, "#tab=table");
    assert.match(await assertTableIsItsCommand(page), / --weight /);
  }));

await test("a link and keys that come before the weights are unpacked all count, in order", () =>
  withPage(["flame", STAGED], async (page) => {
    await page.addInitScript(() => {
      const mark = performance.mark.bind(performance);
      performance.mark = (name) => {
        location.hash = "weight=cpu";
        for (const key of "mm3") document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        return mark(name);
      };
    });
    await openAt(page, "#tab=flame");
    assert.equal(await fragmentOf(page), "#tab=table&weight=cpu");
    assert.match(await assertTableIsItsCommand(page), / --weight cpu/);
  }));

await test("samples that last across an edge are cut as --time cuts them", async () => {
  const frames = [{ name: "a" }, { name: "b" }, { name: "c" }];
  const samples = Array.from({ length: 40 }, (_, at) => [at % 3, at % 2]);
  const weights = samples.map((_, at) => 7 + ((at * 13) % 31));
  const profiles = [{ type: "sampled", unit: "milliseconds", startValue: 0, endValue: 1, samples, weights }];
  const $schema = "https://www.speedscope.app/file-format-schema.json";
  const lasting = writeProfile(JSON.stringify({ $schema, shared: { frames }, profiles }));
  for (const args of [[lasting], [lasting, "--time", "33ms..777.7ms"], [TRACED, "--during", MARKER]]) {
    await withPage(["flame", ...args], async (page) => {
      await press(page, "3");
      for (let weight = 0; weight < (await page.locator("#weight option").count()); weight++) {
        if (weight) await page.selectOption("#weight", String(weight));
        for (const [from, to] of [[0.31, 0.47], [0.52, 1]]) {
          await drag(page, from, to);
          assert.match(await assertTableIsItsCommand(page), /--time/);
        }
      }
    });
  }
});

await test("the strip has timeline's phases, spikes and markers, and a click chooses one", async () => {
  const assertChose = async (page, start, end) => {
    const [from, to] = (await chosenTime(page))[1].split("..").map((time) => Math.round(parseFloat(time) * 1e9));
    assert.deepEqual([from, to], [start, end]);
  };
  await withPage(["flame", STAGED], async (page) => {
    const { phases, duration } = ask("timeline", STAGED);
    for (const [lane, name] of [["Phases", "merge"], ["Spikes", "compact"]]) {
      const { start, end } = phases.find((each) => each.name === name);
      await pointInLane(page, lane, (start + end) / 2 / duration);
      assert.match(await page.textContent("#tooltip .name"), new RegExp(`^${name}`));
      await clickInLane(page, lane, (start + end) / 2 / duration);
      await assertChose(page, start, end);
    }
  });
  await withPage(["flame", TRACED], async (page) => {
    const [{ name, longest }] = ask("timeline", TRACED).markers;
    await pointInLane(page, name, 0.5);
    assert.equal(await page.textContent("#tooltip .name"), MARKER);
    await clickInLane(page, name, 0.5);
    await assertChose(page, longest.start, longest.start + longest.duration);
    assert.equal(await page.locator("img").count(), 0);
  });
});

await test("findings are the summary's, and each leads to what its command shows", () =>
  withPage(["flame", STAGED], async (page) => {
    const { findings } = ask("summary", STAGED);
    assert.deepEqual(await page.locator("#findings a").allTextContents(), findings.map(({ message }) => message));
    assert.ok(["allocation", "serial"].every((code) => findings.some((finding) => finding.code === code)));
    for (const [at, { name, command }] of findings.entries()) {
      await navigate(page, () => page.locator("#findings a").nth(at).click());
      assert.equal((await current(page))[0], name);
      assert.deepEqual(await frameAt(page, 0, 0.5), ["all", askAsPrinted(command).total]);
      await press(page, "Escape", "3");
      await assertTableIsItsCommand(page);
    }
    await navigate(page, () => page.click('#findings a:has-text("allocation")'));
    await page.click("#evidence");
    assert.deepEqual(await frameAt(page, 0, 0.5), ["all", ask("top", STAGED).total]);
  }));

await test("the switch is --mine, unless the page cannot give that", async () => {
  await withPage(["flame", STAGED, "--ignore", "compact", "--hide", "grow"], async (page) => {
    assert.equal((await frameAt(page, 1, 0.5))[0], "libc.so.6!start_thread");
    await page.click("#mine");
    assert.equal((await frameAt(page, 1, 0.5))[0], "run");
    await press(page, "3");
    assert.deepEqual(await rows(page, "#table"), topRows(STAGED, "--ignore", "compact", "--hide", "grow", "--mine"));
    assert.ok((await rows(page, "#table")).some(([name]) => name === "[other]"));
  });
  for (const [option, checked] of [["--mine", true], ["--collapse-recursion", false]]) {
    await withPage(["flame", STAGED, option], async (page) => {
      await press(page, "m", "3");
      assert.deepEqual([await page.isChecked("#mine"), await page.isDisabled("#mine")], [checked, true]);
      assert.deepEqual(await rows(page, "#table"), topRows(STAGED, option));
    });
  }
});

await test("several files, standard input, and a file without times or other weights", async () => {
  await withPage(["flame", STAGED, writeProfile(STAGED_TEXT), "--thread", "e", "--thread", "main"], async (page) => {
    await openAt(page, "#tab=table&time=505ms..1.01");
    await chooseThread(page, "main");
    assert.match(await assertTableIsItsCommand(page), /profile-\d+ --thread main --time 0.5s\.\.1.02s$/);
  });
  const fromInput = async (page) => {
    await drag(page, 0.1, 0.5);
    assert.equal(await page.textContent("#command"), "profq tree PROFILE --time 0.3s..1.5s");
  };
  await withPage(["flame", "-"], fromInput, { input: STAGED_TEXT });
  await withPage(["flame", SMALL], async (page) => {
    await press(page, "r", "w", "t", "m");
    for (const part of ["#strip", "#weight", "#series", "#mine"]) assert.ok(await page.isHidden(part), part);
  });
});

await test("a pruned page keeps self weights exact in a range, and marks those that --mine may lower", () =>
  withPage(["flame", STAGED, "--max-frames", "8"], async (page) => {
    await openAt(page, "#tab=table&time=0.4s..1.2s");
    const selves = (all) => all.filter(([, self]) => self).map(([name, self]) => [name, self]);
    assert.deepEqual(selves(await rows(page, "#table")), selves(topRows(STAGED, "--time", "0.4s..1.2s")));
    await press(page, "m");
    assert.match(await page.textContent("#table tbody td"), /^≥ /);
  }));

await test("hot lines are annotate's, and are there only when asked for", async () => {
  const code = ["def work():", "    a = '</script><img src=x onerror=alert(1)>'", "    return slow(a)"];
  const source = writeProfile(`${code.join("\n")}\n`, "job.py");
  const profile = writeProfile("work (job.py:2) 30\nwork (job.py:3) 50\nwork (job.py:3);slow (gone.py:7) 20\n");
  const args = [profile, "--source-path", dirname(source)];
  await withPage(["flame", ...args, "--with-source"], async (page) => {
    await press(page, "3");
    assert.deepEqual(await page.locator("#source .code").allTextContents(), code);
    const weighed = ask("annotate", "work", ...args).lines.filter((line) => line.total);
    assert.deepEqual(await figures(page, "#source"), weighed.flatMap(({ self, total }) => [self, total]));
    await page.click('#callees td[title="slow"]');
    assert.match(await page.textContent("#source"), /gone.py was not found/);
  });
  await withPage(["flame", TANGLED], async (page) => {
    await press(page, "3");
    assert.match(await page.textContent("#source"), /--with-source/);
  });
});
