// The profiles that several tests share.
import { writeProfile } from "./harness.mjs";

function seeded() {
  let state = 1;
  return (limit) => (state = (state * 48271) % 2147483647) % limit;
}

export const SMALL = writeProfile("main;parse;read 45\nmain;parse;token 15\nmain;render;read 30\nmain 10\n");

/** Three threads of seeded, recursive stacks. Quarters add up exactly, in any order. */
function tangledProfile() {
  const below = seeded();
  const frames = Array.from({ length: 12 }, (_, i) => ({ name: `${i % 3 ? "parse" : "emit"}_${i}` }));
  const profiles = ["reader", "writer", "timer"].map((name) => {
    const samples = Array.from({ length: 150 }, () => Array.from({ length: 1 + below(7) }, () => below(1 + below(12))));
    const weights = samples.map(() => (1 + below(40)) / 4);
    return { type: "sampled", name, unit: "none", startValue: 0, endValue: 2000, samples, weights };
  });
  const $schema = "https://www.speedscope.app/file-format-schema.json";
  return writeProfile(JSON.stringify({ $schema, shared: { frames }, profiles }));
}
export const TANGLED = tangledProfile();

/** As perf script prints it: two threads scan for a second, one merges for a second, and two write. */
function stagedProfile() {
  const below = seeded();
  const own = (name) => `${name} (/srv/shop)`;
  const libc = (name) => `${name} (/usr/lib/libc.so.6)`;
  const samples = [];
  for (let ms = 0; ms < 3000; ms++) {
    const stage = ms >= 400 && ms < 460 ? "compact" : ["scan", "merge", "store"][Math.floor(ms / 1000)];
    for (const [name, tid] of [["main", 10], ["helper", 11]].slice(0, stage === "merge" ? 1 : 2)) {
      const inner = [[], [libc("qsort"), own("compare")], [own("grow"), libc("malloc")]][below(3)];
      const stack = below(50) ? [libc("start_thread"), own("run"), own(stage), ...inner] : [libc("read")];
      const frames = stack.reverse().map((frame) => `\t${(4096 + frame.charCodeAt(0)).toString(16)} ${frame}\n`);
      const head = `${name} 10/${tid} ${(100 + ms / 1000).toFixed(6)}: ${999_000 + below(2000)} cpu-clock:`;
      samples.push(`${head}\n${frames.join("")}\n`);
    }
  }
  return samples.join("");
}
export const STAGED_TEXT = stagedProfile();
export const STAGED = writeProfile(STAGED_TEXT, "it's staged.txt");

/** Spans that last across the edges of slices, and a marker whose name is markup. */
export const MARKER = "<img src=x onerror=alert(1)>";
function tracedProfile() {
  const below = seeded();
  const events = [];
  for (let ts = 0; ts < 900_000; ts += 30_011) {
    events.push({ ph: "X", name: `task${below(4)}`, pid: 1, tid: 1, ts, dur: 29_000 });
    events.push({ ph: "X", name: `step${below(3)}`, pid: 1, tid: 1, ts: ts + below(9000), dur: 1 + below(19_000) });
  }
  for (const [ph, ts] of [["b", 312_345], ["e", 587_654]])
    events.push({ ph, cat: "blink.user_timing", name: MARKER, id: "1", pid: 1, tid: 1, ts });
  return writeProfile(JSON.stringify({ traceEvents: events }));
}
export const TRACED = tracedProfile();

/** `even` and `odd` call each other. */
export const CALL_GRAPH = writeProfile(`# callgrind format
events: Ir Dr
fl=app.c
fn=main
1 10 1
cfn=even
calls=1 5
2 900 50
cfn=odd
calls=1 9
3 300 40
fn=even
5 500 30
cfn=odd
calls=4 9
6 600 45
fn=odd
9 700 60
cfn=even
calls=3 5
10 200 25
`);
