// The offer to settle decisions that the review file has lost.

import { post } from "./api.js";
import { describe, inTurn, readReview } from "./decisions.js";
import { h, plural } from "./dom.js";
import { panel } from "./panel.js";

const SHOWN = 5;

const settle = (name, label) =>
  h("button", { onclick: () => inTurn("lost", "Not settled", () => post(name, {})) }, label);

const show = panel("lost", ({ total, latest }) =>
  h(
    "div.problem",
    { role: "alert" },
    h(
      "p",
      `The review file has lost ${plural(total, "decision")}, as when a spreadsheet saves an older copy.`,
      latest.map((change) => [" ", describe(change), "."]),
      total > SHOWN && " …",
    ),
    h("p", settle("restore", "Restore"), " ", settle("keep", "Keep the file as it is")),
  ),
);

export async function showLost() {
  const { changes } = await readReview("lost").catch(() => ({ changes: [] })); // the page gives the reason
  await show(changes.length ? { total: changes.length, latest: changes.slice(-SHOWN) } : null);
}
