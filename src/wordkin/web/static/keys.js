// The keyboard. index.html lists the keys. A control with `aria-keyshortcuts` is pressed by that key.

import { NO_LINES, NO_SELECTION, go, onBench, state } from "./address.js";
import { turnPage } from "./bench.js";
import { checkpoint, decideOn, isUndoing, undo } from "./decisions.js";
import { byId, isWide } from "./dom.js";
import { isOutgoing } from "./panel.js";
import { currentRow, focusRow, rowsOf, selectedRow } from "./rows.js";
import { startSearch, startsWord } from "./search.js";

const PAUSE = 500; // milliseconds after which a letter stands alone

const focusedRow = () => document.activeElement.closest(".neighbor");

/** The row that the keys are about. For a second word that no list has, it is the explanation. */
const subject = () => focusedRow() ?? selectedRow() ?? (state().neighbor && byId("why"));

/** Focus a row. An open explanation follows it, without filling the history. */
function visit(row) {
  focusRow(row);
  if (row && (onBench() || (isWide() && state().neighbor && !row.picks.word)))
    go(row.picks, { replace: true });
}

function move(step) {
  const row = focusedRow() ?? selectedRow();
  if (!row) return visit(currentRow());
  const rows = rowsOf(row.closest(".sides > .list") ?? undefined);
  const next = rows[rows.indexOf(row) + step];
  if (next) visit(next);
  else if (onBench()) turnPage(step);
}

function cross(side) {
  const lists = byId("neighbors").querySelectorAll(".sides > .list");
  const place = rowsOf(focusedRow().closest(".list")).indexOf(focusedRow());
  if (lists.length) visit(rowsOf(lists[side])[place] ?? rowsOf(lists[side]).at(-1));
}

function decideAndMove(decision, both) {
  const [row, buttons] = [subject(), subject().querySelector(".decide")];
  // The selection is about to change, and the key may be meant for a pair that is not shown yet.
  if (isOutgoing(row) || (onBench() && isUndoing())) return;
  if (buttons) decideOn(buttons, decision, both);
  if (decision && row.matches(".neighbor")) move(1);
}

function close() {
  const { lines, neighbor, tool } = state();
  if (lines) go(NO_LINES);
  else if (tool) go({ tool: null });
  else if (onBench()) focusRow(currentRow());
  else if (neighbor) go(NO_SELECTION);
}

const ANYWHERE = { "?": () => byId("keys").showModal(), u: undo, Escape: close };
const IN_A_LIST = { j: () => move(1), k: () => move(-1) };
const BY_A_LIST = { ArrowDown: () => move(1), ArrowUp: () => move(-1) };
const IN_A_ROW = { ArrowLeft: () => cross(0), ArrowRight: () => cross(1) };
const ON_A_PAIR = {
  a: () => decideAndMove("accept"),
  b: () => decideAndMove("accept", true),
  r: () => decideAndMove("reject"),
  c: () => decideAndMove(null),
  o: () => subject().querySelector(".open, h2 .second")?.click(),
};

function press(control) {
  if (!control.matches("input")) return control.click();
  control.focus();
  control.select();
}

function actionOf(key) {
  const controls = [...document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(key)}"]`)];
  const control = controls.find((each) => each.checkVisibility());
  if (control) return () => press(control);
  const scrollsElsewhere = document.activeElement.closest(".details, #lines");
  return {
    ...ANYWHERE,
    ...(currentRow() && { ...IN_A_LIST, ...(!scrollsElsewhere && BY_A_LIST) }),
    ...(focusedRow() && IN_A_ROW),
    ...(subject() && ON_A_PAIR),
  }[key];
}

// After a click, a letter may be the start of a word, and must not decide anything. So it waits: if another
// letter follows, both go to the search box. Once a key has been used as a key, letters act at once.
// If they then turn out to start a word, what they did is taken back.
let usingKeys = onBench();
let [held, acted, takeBack, waiting] = ["", "", undefined, undefined];

function forget() {
  clearTimeout(waiting);
  [held, acted, takeBack] = ["", "", undefined];
}

function release() {
  const letters = held.toLowerCase();
  forget();
  usingKeys = true;
  for (const letter of letters) actionOf(letter)?.();
}

function typed(letter) {
  const action = actionOf(letter.toLowerCase());
  if (!action || new Set((held + letter).toLowerCase()).size > 1) {
    const letters = acted + held + letter;
    takeBack?.(() => startsWord(letters));
    forget();
    return startSearch(letters);
  }
  clearTimeout(waiting);
  waiting = setTimeout(usingKeys ? forget : release, PAUSE);
  if (usingKeys) {
    takeBack ??= checkpoint();
    acted += letter;
    action();
  } else held += letter;
}

function onPointer(event) {
  if (!event.isTrusted) return;
  forget(); // a waiting letter was not meant for what is clicked now
  usingKeys = event.target === byId("to-review");
}

addEventListener("click", onPointer, { capture: true });
byId("search").addEventListener("submit", () => (usingKeys = false));

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, shiftKey, altKey } = event;
  if (target.closest("input, select, textarea, dialog") || altKey) return;
  if (event.repeat && /^[abru]$/i.test(key)) return; // a key that is held down decides one pair
  if (ctrlKey || metaKey) {
    if (key !== "z" || shiftKey) return;
    undo();
  } else if (/^\p{L}$/u.test(key)) typed(key);
  else if (actionOf(key)) {
    release();
    actionOf(key)?.();
  } else return;
  event.preventDefault();
});

byId("show-keys").addEventListener("click", ANYWHERE["?"]);
