// What follows from a view: its tree, selection, frames and matches. Each is kept while its inputs stay.
import { Callers } from "./callers.js";
import { FrameTree } from "./frames.js";
import { Later } from "./later.js";
import { makeOwnTree } from "./mine.js";
import { matchFunctions } from "./search.js";
import { Selection } from "./selection.js";

/** @import { Data } from "./data.js" */
/** @import { Stacks, Tree } from "./stacks.js" */
/** @import { View } from "./view.js" */

/** Keeps the last result. @template T */
export class Latest {
  /** @type {{inputs: unknown[], value: T} | null} */
  #kept = null;

  /** @param {unknown[]} inputs @param {() => T} compute */
  get(inputs, compute) {
    if (!this.#kept?.inputs.every((input, at) => input === inputs[at])) this.#kept = { inputs, value: compute() };
    return this.#kept.value;
  }
}

export class Model {
  /** @type {Map<Tree, Callers>} */
  #callers = new Map();
  /** @type {Latest<Selection>} */
  #selection = new Latest();
  /** @type {Latest<FrameTree>[]} Top-down and inverted. */
  #frames = [new Latest(), new Latest()];
  /** @type {Latest<Uint8Array | null>} */
  #marked = new Latest();

  /** @param {Data} data @param {Stacks} stacks */
  constructor(data, stacks) {
    this.data = data;
    this.stacks = stacks;
    this.ownTree = new Later(makeOwnTree(data, stacks.tree));
  }

  /** @param {Tree} tree */
  #callersOf(tree) {
    const callers = this.#callers.get(tree) ?? new Callers(tree, this.data.functions.length);
    this.#callers.set(tree, callers);
    return callers;
  }

  /** @param {View} view */
  selection(view) {
    const { data, stacks } = this;
    const tree = view.mine ? this.ownTree.get() : stacks.tree;
    const inputs = [tree, view.weight, view.thread, view.side, view.evidence, String(view.range)];
    return this.#selection.get(inputs, () => new Selection(data, stacks, tree, view));
  }

  /** @param {View} view */
  frames(view) {
    const selection = this.selection(view);
    const inverted = view.tab === "inverted";
    const make = () => new FrameTree(selection, inverted ? this.#callersOf(selection.tree) : null);
    return this.#frames[Number(inverted)].get([selection], make);
  }

  /** By function; null without a valid search. @param {View} view */
  marked({ search }) {
    return this.#marked.get([search], () => (search ? matchFunctions(this.data, search) : null));
  }

  /** What a switch would otherwise have to wait for. @param {{view: View}} page */
  *prepare(page) {
    const offersMine = this.data.mine === "offered";
    while (offersMine && !this.ownTree.step()) yield;
    for (const weight of this.data.weights) {
      this.stacks.column(weight);
      yield;
      if (!weight.sliced) continue;
      this.stacks.cells();
      yield;
      this.stacks.cellValues(weight);
      yield;
    }
    yield* this.#callersOf(this.stacks.tree).splitAhead();
    const inverted = this.frames({ ...page.view, tab: "inverted" });
    const rows = inverted.growAhead();
    while (inverted.selection === this.selection(page.view) && !rows.next().done) yield;
    if (offersMine) yield* this.#callersOf(this.ownTree.get()).splitAhead();
  }
}
