// Finding a view's zoom in a graph other than the one it was chosen in.
import { mineKeeps } from "./mine.js";

/** @import { Frame, FrameTree } from "./frames.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Tree } from "./stacks.js" */
/** @import { View } from "./view.js" */

/** The functions from the root down to a node. @param {Tree} tree @param {number} node */
export function pathToNode({ func, parent }, node) {
  const path = [];
  for (let at = node; at > 0; at = parent[at]) path.push(func[at]);
  return path.reverse();
}

/** The path of the widest frame that is called along `upward`, which starts with its own function; or none.
 * @param {Selection} selection @param {number[]} upward */
function widestCalledAlong({ tree, total }, upward) {
  const { func, parent } = tree;
  let [best, widest] = [0, 0];
  for (let node = func.indexOf(upward[0]); node > 0; node = func.indexOf(upward[0], node + 1)) {
    if (total.width[node] <= widest) continue;
    let steps = 0;
    for (let at = node; at > 0 && func[at] === upward[steps]; at = parent[at]) steps++;
    if (steps === upward.length) [best, widest] = [node, total.width[node]];
  }
  return pathToNode(tree, best);
}

/** The path of the widest frame that --mine turns into `path`. @param {Selection} selection @param {number[]} path */
function widestWithOwnPath({ data, tree, total }, path) {
  const { func, end } = tree;
  const kept = Uint8Array.from(data.functions, (_, id) => Number(mineKeeps(data, id)));
  /** @type {number[]} The ends of the nodes that match the start of the path. */
  const open = [];
  let [best, widest] = [0, 0];
  for (let node = 1; node < func.length; node++) {
    while (open.length && node >= open[open.length - 1]) open.pop();
    const id = func[node];
    if (total.width[node] <= widest || (kept[id] && id !== path[open.length])) node = end[node] - 1;
    else if (kept[id] && open.push(end[node]) === path.length) [best, widest] = [node, total.width[node]];
  }
  return pathToNode(tree, best);
}

/** As much of the zoom as this graph has. @param {FrameTree} frames @param {View} view @returns {Frame} */
export function findZoom(frames, { zoom, zoomInverted, mine }) {
  const { selection, inverted } = frames;
  const { data } = selection;
  const isOwn = (/** @type {number} */ id) => mineKeeps(data, id) || id === data.other;
  const path = mine ? zoom.filter(isOwn) : zoom;
  if (!path.length) return frames.root;
  if (inverted !== zoomInverted)
    return frames.follow(inverted ? [...path].reverse() : widestCalledAlong(selection, path));
  const found = frames.follow(path);
  if (found.depth === path.length || mine || inverted || data.mine !== "offered" || !path.every(isOwn)) return found;
  const widened = widestWithOwnPath(selection, path);
  return widened.length ? frames.follow(widened) : found;
}
