// Long work, cut into pieces. What an interaction may need is done ahead in short turns, so that the page never stalls.

const TURN_MS = 8;
const RUN_LENGTH = 2048;

/** Calls `loop` for short runs of the indexes. A browser soon optimizes a function that is called often, while one
 * long loop is slow for its first several calls. Arrays go as arguments, since a closure reloads them at each step.
 * @template {unknown[]} Arrays
 * @param {(first: number, end: number, ...arrays: Arrays) => void} loop @param {number} count @param {Arrays} arrays */
export function inRuns(loop, count, ...arrays) {
  for (let first = 0; first < count; first += RUN_LENGTH) loop(first, Math.min(first + RUN_LENGTH, count), ...arrays);
}

/** A result that is computed in steps: ahead of time, or by whoever asks for it first. @template T */
export class Later {
  /** @type {IteratorResult<void, T>} */
  #latest = { done: false, value: undefined };

  /** @param {Generator<void, T>} steps */
  constructor(steps) {
    this.steps = steps;
  }

  /** Returns whether it is done. */
  step() {
    if (!this.#latest.done) this.#latest = this.steps.next();
    return this.#latest.done;
  }

  get() {
    while (!this.#latest.done) this.step();
    return this.#latest.value;
  }
}

export const nextTurn = () => new Promise((resume) => setTimeout(resume));

/** Resolves when all is done. @param {Generator<void, void>} steps */
export async function workAhead(steps) {
  for (let done = false; !done; ) {
    await nextTurn();
    for (const until = performance.now() + TURN_MS; !done && performance.now() < until; ) done = !!steps.next().done;
  }
}
