// Accepting and rejecting neighbours. A mark only ever shows what the server has read from the file.

import { state } from "./address.js";
import { get, post } from "./api.js";
import { byId, fill, h, plural, term } from "./dom.js";

const PAST = { accept: "Accepted", reject: "Rejected", null: "Cleared" };

const changes = []; // this tab's own, for undo
let queue = Promise.resolve();
let [turn, fading] = [0, undefined];

/** Say something at the foot of the page. A failure stays until it is dismissed. */
export function announce(content, { failed = false } = {}) {
  const status = byId("status");
  clearTimeout(fading);
  const dismiss = h("button.quiet", { "aria-label": "Dismiss", onclick: () => fill(status) }, "×");
  fill(status, h(failed ? "p.failed" : "p", content, dismiss));
  if (!failed) fading = setTimeout(() => fill(status), 10_000);
}

/** Run writes in the order of the keys that asked for them, however fast those come. */
function inTurn(write) {
  queue = queue
    .then(write)
    .catch((error) => announce(h("span", `Not saved. ${error.message}`), { failed: true }))
    .then(() => dispatchEvent(new Event("reviewed")));
}

const undoButton = () => changes.length > 0 && h("button", { onclick: undo, title: "Undo (u)" }, "Undo");
const pair = ({ word, neighbor }) => [term(neighbor), " for ", term(word)];

export function decide(word, neighbor, decision) {
  inTurn(async () => {
    const change = await post("decide", { word, neighbor, decision });
    if (change.before !== change.after) changes.push(change);
    announce([h("span", PAST[change.after], " ", pair(change)), undoButton()]);
  });
}

export function undo() {
  inTurn(async () => {
    if (!changes.length) return announce(h("span", "There is no decision to undo in this tab."));
    const change = await post("undo", changes.pop());
    announce([
      h("span", "Undone: ", pair(change), ` is ${change.after ? `${change.after}ed` : "undecided"}`),
      undoButton(),
    ]);
  });
}

const SHOWN_LOSSES = 5;

/** Offer to settle the decisions that the review file has lost. */
export async function showLost() {
  const { changes: lost } = await get("lost").catch(() => ({ changes: [] })); // the page gives the reason
  const settle = (name, label) => h("button", { onclick: () => inTurn(() => post(name, {})) }, label);
  const named = (change) => [" ", PAST[change.after], " ", pair(change), "."];
  fill(
    byId("lost"),
    lost.length > 0 &&
      h(
        "div.problem",
        { role: "alert" },
        h(
          "p",
          `The review file has lost ${plural(lost.length, "decision")}, as when a spreadsheet saves an older copy.`,
          lost.slice(-SHOWN_LOSSES).map(named),
          lost.length > SHOWN_LOSSES && " …",
        ),
        h("p", settle("restore", "Restore"), " ", settle("keep", "Keep the file as it is")),
      ),
  );
}

/** Pressing the button of the decision that holds takes it back. */
export function decisionButtons(word, neighbor, { holding = null, tabindex = -1 } = {}) {
  const button = (decision, label, sign) =>
    h(
      `button.${decision}`,
      {
        tabindex,
        name: `${decision} ${word} ${neighbor}`,
        title: `${label} (${decision[0]})`,
        "aria-label": `${label} ${neighbor}`,
        "aria-pressed": String(holding === decision),
        onclick: ({ currentTarget }) =>
          decide(word, neighbor, currentTarget.ariaPressed === "true" ? null : decision),
      },
      sign,
    );
  return h("span.decide", button("accept", "Accept", "✓"), button("reject", "Reject", "✕"));
}

/** Mark the listed neighbours as the review file has them now. */
export async function showDecisions() {
  const [own, { word }] = [++turn, state()];
  const found = await get("decisions", { word }).catch((error) => {
    if (!byId("status").querySelector(".failed")) announce(h("span", error.message), { failed: true });
  });
  if (!found || own !== turn || word !== state().word) return;
  const holding = new Map(found.decisions.map((each) => [each.neighbor, each]));
  for (const item of byId("neighbors").querySelectorAll(".neighbor")) {
    const { decision = "", implied = false } = holding.get(item.dataset.filedAs) ?? {};
    item.dataset.decision = decision;
    item.querySelector(".decide").title = implied
      ? "Rejected in the other direction, which holds here too"
      : "";
    for (const button of item.querySelectorAll(".decide button")) {
      button.ariaPressed = String(!implied && button.className === decision);
    }
  }
}
