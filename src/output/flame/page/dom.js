// Building the document. Text from a profile only ever becomes text nodes, never markup.

/** @template {HTMLElement} T @param {string} id @param {new () => T} kind @returns {T} */
export function typedById(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export const byId = (id) => typedById(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A rounded figure that keeps its exact value. @param {number} value @param {string} text */
export function figure(value, text) {
  const made = element("data", "", text);
  made.value = String(value);
  return made;
}

/** @param {string} color @param {string} mark */
export function swatch(color, mark = "") {
  const made = element("span", `swatch ${mark}`);
  made.style.backgroundColor = color;
  return made;
}

/** @param {string} text @param {() => unknown} action */
export function button(text, action) {
  const made = element("button", "", text);
  made.addEventListener("click", action);
  return made;
}

const TOOLTIP_GAP = 14;

/** Null hides it. @param {Node[] | null} lines */
export function showTooltip(lines, { clientX, clientY } = { clientX: 0, clientY: 0 }) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !lines;
  if (!lines) return;
  tooltip.replaceChildren(...lines);
  tooltip.style.left = "0"; // so that its width does not depend on where it last was
  const { offsetWidth, offsetHeight } = tooltip;
  const below = clientY + TOOLTIP_GAP;
  const top = below + offsetHeight < innerHeight ? below : clientY - TOOLTIP_GAP - offsetHeight;
  tooltip.style.top = `${Math.max(top, 0)}px`;
  tooltip.style.left = `${Math.max(Math.min(clientX + TOOLTIP_GAP, innerWidth - offsetWidth - TOOLTIP_GAP), 0)}px`;
}

const ARROWS = new Map([
  ["h", "ArrowLeft"],
  ["j", "ArrowDown"],
  ["k", "ArrowUp"],
  ["l", "ArrowRight"],
]);

/** With vi's keys as arrows; "" for the browser's own shortcuts. @param {KeyboardEvent} event */
export const keyOf = (event) =>
  event.ctrlKey || event.metaKey || event.altKey ? "" : (ARROWS.get(event.key) ?? event.key);
