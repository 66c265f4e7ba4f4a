// What profq put into the page, as page_data.c and page_story.c write it.

/**
 * @typedef {object} Change How a function differs between the two sides of a comparison.
 * @property {"self" | "total"} metric A caller that explains a change has its total, whatever was compared.
 * @property {number} before
 * @property {number} after
 * @property {number} delta
 * @property {number | null} low
 * @property {number | null} high
 * @property {"same" | "slower" | "faster"} verdict
 * @property {"new" | "vanished" | null} presence
 *
 * @typedef {object} Func Numbered in order of name, or in a comparison of importance.
 * @property {string} name
 * @property {string} [label] Where it differs from the name. No two functions have the same.
 * @property {string} [caption] For its frames, where it differs from the label.
 * @property {number} library An index into `places`, as is `file`.
 * @property {number} file
 * @property {number} line
 * @property {number} group
 * @property {string} [color] Where it is not the group's.
 * @property {boolean} [own] Whether --mine keeps it.
 * @property {Change} [change]
 *
 * @typedef {object} Pruning
 * @property {number} function Stands for the frames that were left out, above the functions they ended in.
 * @property {number} frames How many those are.
 *
 * @typedef {{start: number, end: number}} Span In nanoseconds.
 * @typedef {Span & {func: number, remark: string | null, busy: number | null}} Episode
 * @typedef {Span & {name: string, detail: string, thread: number}} Marker Of thread -1 if it covers several.
 *
 * @typedef {object} Strip
 * @property {number[]} edges Where the slices start.
 * @property {number} step Between the regular ones.
 * @property {number} end Of the recording. The last slice goes on to `limit`, or for ever.
 * @property {number | null} limit
 * @property {Episode[]} phases
 * @property {Episode[]} spikes
 * @property {Marker[]} markers The longest first.
 * @property {number} markerCount With those that were left out.
 *
 * @typedef {object} Activity
 * @property {boolean} busy Whether it is time on a core, and not the weight.
 * @property {boolean} estimated Whether times are only running sums of weights.
 * @property {boolean} sharesClock With the first weight, whose episodes and markers the strip has.
 * @property {{thread: number, levels: number[]}[]} lanes The busiest first; thread -1 stands for the rest.
 *
 * @typedef {{file: number, line: number, self: number, total: number, text: string | null, gap: boolean}} Line
 * @typedef {{func: number, total: number, omitted: number, note: string | null, lines: Line[]}} Source
 *
 * @typedef {object} Whole Figures of all threads and all the time, where the stacks cannot give them.
 * @property {number[]} total By function.
 * @property {[caller: number, callee: number, weight: number][]} calls A pair may come more than once.
 *
 * @typedef {"samples" | "nanoseconds" | "bytes" | "count" | "percent"} Unit
 *
 * @typedef {object} Weight Or a side of a comparison.
 * @property {string} name
 * @property {Unit} unit
 * @property {string[]} warnings
 * @property {number} offset Where its column starts in the stacks.
 * @property {number} factor
 * @property {number} longSamples
 * @property {boolean} sliced Whether a range of time can be chosen.
 * @property {boolean} [timed] Whether the profile has its times, even if the page does not.
 * @property {Whole} [whole]
 * @property {number} [base] What shares are of, in a file of differences.
 * @property {string} [amount] In words, as is `filters`.
 * @property {string} [filters]
 * @property {string} [option] That chooses it.
 * @property {Activity} [activity]
 * @property {Source[]} [sources]
 *
 * @typedef {object} Finding
 * @property {string} message
 * @property {string} command
 * @property {number} func
 * @property {number} weight
 * @property {string} options That choose its samples; empty if it has no such choice.
 * @property {boolean} mine
 * @property {Span} [span]
 *
 * @typedef {{id: number, label: string, name: string, tid: string}} Thread
 * @typedef {{arguments: string, argumentsForThread: string, time: string | null, judgesThreads: boolean}} Command
 *
 * @typedef {object} Data
 * @property {string[]} scope
 * @property {"self" | "total" | null} metric What a comparison compared; null if this is none.
 * @property {boolean} inverted
 * @property {boolean} coarse Whether slices of time were merged or left out, to keep the page small.
 * @property {{name: string, color: string}[]} groups Crates, packages and libraries; 0 is none.
 * @property {Record<Tone, {name: string, color: string}>} tones
 * @property {Thread[]} threads
 * @property {[thread: number, evidence: number][]} series The second has a bit for each finding that holds it.
 * @property {Weight[]} weights
 * @property {string[]} places
 * @property {Func[]} functions Function 0 is the root.
 * @property {number} nodeCount
 * @property {number} rowCount
 * @property {number} cellCount
 * @property {number} stackBytes Once inflated.
 * @property {Pruning | null} pruning
 * @property {"offered" | "given" | "needless" | "late"} [mine]
 * @property {number} [other] The function for stacks that --mine hides entirely.
 * @property {Command} [command]
 * @property {Finding[]} [findings]
 * @property {Strip} [strip]
 *
 * @typedef {"same" | "slower" | "slowerPart" | "faster" | "fasterPart"} Tone
 */

/** @param {string} base64 */
function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {Element} holder Its children are the pieces of a gzip file, in base64. */
export function inflate(holder) {
  const pieces = [...holder.children].values();
  const packed = new ReadableStream({
    pull(stream) {
      const { value } = pieces.next();
      if (value) stream.enqueue(decodeBase64(value.textContent ?? ""));
      else stream.close();
    },
  });
  return packed.pipeThrough(new DecompressionStream("gzip"));
}

/** Fills `bytes` from `at` and returns the end, which saves the copy that a Response makes.
 * @param {Element[]} sections @param {Uint8Array} bytes @param {number} at */
export async function inflateSections(sections, bytes, at) {
  for (const section of sections) {
    const reader = inflate(section).getReader();
    for (let chunk; (chunk = (await reader.read()).value); at += chunk.length) bytes.set(chunk, at);
  }
  return at;
}

/** @param {Func} func */
export const labelOf = (func) => func.label ?? func.name;

/** @param {Data} data @param {Func} func */
export const colorOf = (data, func) => func.color ?? data.groups[func.group].color;

/** A weight whose times were left out shows that of the first. @param {Data} data @param {Weight} weight */
export const activityOf = (data, weight) => weight.activity ?? (weight.timed ? data.weights[0].activity : undefined);

/** Neither the root nor the pruned frames. @param {Data} data @param {number} id */
export const isFunction = (data, id) => id !== 0 && id !== data.pruning?.function;

/** Means of equal sums may differ by a rounding error, which is no change.
 * @param {number} before @param {number} after */
export const difference = (before, after) => (Math.abs(after - before) > 1e-12 * Math.abs(before) ? after - before : 0);
