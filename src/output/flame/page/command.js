// The profq command that gives the figures of a view.
import { labelOf } from "./data.js";
import { quoteWord } from "./format.js";
import { spellRange } from "./view.js";

/** @import { Command, Data, Thread } from "./data.js" */
/** @import { View } from "./view.js" */

/** As --thread matches. @param {Thread} thread @param {string} word */
const answersTo = ({ name, tid }, word) =>
  name.toLowerCase().includes(word.toLowerCase()) || tid === word || tid.startsWith(`${word}.`);

/** A word for --thread that chooses no other, if there is one. @param {Data} data @param {Thread} thread */
function threadWord({ threads }, thread) {
  const words = [thread.name, thread.tid].filter(Boolean);
  const only = words.find((word) => threads.every((each) => each === thread || !answersTo(each, word)));
  return { word: only ?? words.pop() ?? "", exact: Boolean(only) };
}

/** `caveat` says why its figures may differ. `func` is the chosen one, or 0.
 * @param {Data} data @param {Command} command @param {View} view @param {number} func */
export function spellCommand(data, command, view, func) {
  const chosen = data.threads.find(({ id }) => id === view.thread);
  const thread = chosen && threadWord(data, chosen);
  const time = data.strip && view.range ? spellRange(data.strip, view.range) : command.time;
  const evidence = data.findings?.[view.evidence]?.options ?? "";
  const options = [
    view.tab === "inverted" ? " --invert" : "",
    data.weights[view.weight].option,
    thread ? ` --thread${thread.word.startsWith("-") ? "=" : " "}${quoteWord(thread.word)}` : "",
    time ? ` --time ${quoteWord(time)}` : "",
    evidence,
    view.mine ? " --mine" : "",
  ].join("");
  const label = func ? labelOf(data.functions[func]) : "-";
  const rest = thread ? command.argumentsForThread : command.arguments;
  // After "--" there are only operands, and a name that starts with a dash would need to go there.
  const endsInOperands = rest.includes(" -- ");
  const name = view.tab !== "table" ? "tree" : label.startsWith("-") ? "top" : `calls ${quoteWord(label)}`;
  const judges = view.range && (command.judgesThreads || evidence.includes("--no-idle"));
  const caveats = [
    thread && !thread.exact ? "--thread cannot tell this thread from all others" : "",
    judges ? "it chooses threads by this range alone, and the page by the whole run" : "",
  ];
  const line = `profq ${name}${endsInOperands ? options + rest : rest + options}`;
  return { line, caveat: caveats.filter(Boolean).join("; ") };
}
