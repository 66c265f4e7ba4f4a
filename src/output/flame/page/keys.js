// Keys work wherever the focus is, but for those that the control which has it needs.
import { byId, keyOf, typedById } from "./dom.js";
import { ALL } from "./selection.js";
import { TABS } from "./view.js";

/** @import { Page } from "./page.js" */
/** @typedef {Record<string, (() => unknown) | undefined>} Actions */

/** @param {Page} page */
function switchTheme(page) {
  document.documentElement.classList.toggle("dark");
  page.redraw();
}

/** Drops one choice each time. @param {Page} page */
function dropChoice(page) {
  const { view, graph } = page;
  if (view.search) page.go({ search: "" });
  else if (view.tab !== "table" && graph.zoom.parent) page.resetZoom();
  else if (view.range) page.go({ range: null });
  else page.go({ evidence: ALL });
  page.focus();
}

/** @param {Page} page @returns {Actions} */
function pageActions(page) {
  const { search, series, weight } = page.controls;
  return {
    ...Object.fromEntries(TABS.map((tab, at) => [at + 1, () => (page.go({ tab }), page.focus())])),
    "/": () => (search.focus(), search.select()),
    "?": () => typedById("help", HTMLDialogElement).showModal(),
    0: () => page.resetZoom(),
    Backspace: () => page.view.tab === "table" || page.zoomBack(),
    c: () => page.showCalls(),
    d: () => switchTheme(page),
    m: () => (page.go({ mine: !page.view.mine }), page.focus()),
    n: () => page.stepToMatch(1),
    N: () => page.stepToMatch(-1),
    r: () => page.strip?.canvas.focus(),
    t: () => series.focus(),
    w: () => weight.focus(),
    Escape: () => dropChoice(page),
  };
}

/** @param {Page} page @param {KeyboardEvent} event */
function actionFor(page, event) {
  const { target } = event;
  const key = keyOf(event);
  const leave = () => page.focus();
  if (target === page.controls.search) {
    if (key === "Enter") return () => (page.stepToMatch(event.shiftKey ? -1 : 1), leave());
    return key === "Escape" ? () => (page.go({ search: "" }), leave()) : undefined;
  }
  if (target instanceof HTMLSelectElement || target === page.strip?.canvas) {
    if (key === "Enter" || key === "Escape") return leave;
    if (target instanceof HTMLSelectElement && /^(Arrow|Page)/.test(event.key)) return undefined;
  }
  if (key === "Enter" && target instanceof Element && target.matches("a, button, summary")) return undefined;
  const isTable = page.view.tab === "table";
  const inView = (isTable ? page.table : page.graph).keys[key];
  return inView ? () => (isTable || leave(), inView()) : pageActions(page)[key];
}

/** @param {Page} page */
export function connectKeys(page) {
  const help = typedById("help", HTMLDialogElement);
  byId("theme").addEventListener("click", () => switchTheme(page));
  byId("show-help").addEventListener("click", () => help.showModal());
  let usesPointer = false;
  document.addEventListener("pointerdown", () => (usesPointer = true));
  document.addEventListener("keydown", (event) => {
    usesPointer = false;
    if (help.open || event.defaultPrevented || !actionFor(page, event)) return;
    event.preventDefault();
    page.inTurn(() => actionFor(page, event)?.()); // earlier steps may change what the key means
  });
  // A control that was clicked hands the keys back, or Enter and the arrows would stay with it.
  document.addEventListener("change", ({ target }) => usesPointer && target !== page.controls.search && page.focus());
  document.addEventListener("click", ({ target }) => {
    const control =
      target instanceof Element && target.closest(":is(header, nav, footer) button, #lanes, #time button");
    if (usesPointer && control && !help.open) page.focus();
  });
}
