// Work that an interaction may need, done ahead in short turns so that the page never stalls.

const TURN_MS = 8;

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

/** Resolves when all is done. @param {Generator<void, void>} steps */
export async function workAhead(steps) {
  for (let done = false; !done; ) {
    await new Promise((resume) => setTimeout(resume));
    for (const until = performance.now() + TURN_MS; !done && performance.now() < until; ) done = !!steps.next().done;
  }
}
