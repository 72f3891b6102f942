// The rows of every list: a link to the evidence, a link to a word's page, and the buttons that decide.

import { link, toNeighbor, toWord } from "./address.js";
import { decisionButtons } from "./decisions.js";
import { h } from "./dom.js";

/** `picks` is the change of address that selects the row, and `opens` the word that its arrow leads to. */
export function pairRow({ picks, opens, title, buttons }, cells) {
  const open = { tabindex: -1, title: "Open its page (o)", "aria-label": `Open ${opens}` };
  const row = h(
    "li.neighbor",
    link(h("a.pick", { tabindex: -1, title }, cells), picks),
    link(h("a.open", open, "→"), toWord(opens)),
    buttons,
  );
  return Object.assign(row, { picks });
}

/** A row for a neighbour of `head`, both as the server lists them. */
export function neighborRow(head, { neighbor, filed_as }, cells, side = "") {
  const buttons = decisionButtons(head.filed_as, filed_as);
  const row = pairRow(
    { picks: toNeighbor(neighbor, side), opens: neighbor, title: neighbor, buttons },
    cells,
  );
  row.dataset.filedAs = filed_as;
  return row;
}

const pane = () => document.querySelector("#word:not([hidden]) > .pane:not([hidden])");

export const rowsOf = (list = pane()) => [...(list?.querySelectorAll(".neighbor") ?? [])];

export const selectedRow = () => pane()?.querySelector(".pick[aria-current='true']")?.parentElement;

/** The row that has the focus, or had it last. */
export const currentRow = () => pane()?.querySelector(".pick[tabindex='0']")?.parentElement;

export const focusRow = (row) => row?.querySelector(".pick").focus();

/** Tab stops at one row alone, so that a long list is no obstacle. The arrow keys move within it. */
function makeCurrent(row) {
  for (const control of currentRow()?.querySelectorAll("[tabindex]") ?? []) control.tabIndex = -1;
  for (const control of row?.querySelectorAll("[tabindex]") ?? []) control.tabIndex = 0;
}

addEventListener("focusin", ({ target }) => {
  const row = target.closest?.(".neighbor");
  if (row) makeCurrent(row);
});

addEventListener("drawn", () => {
  if (!currentRow()) makeCurrent(selectedRow() ?? rowsOf()[0]);
});
