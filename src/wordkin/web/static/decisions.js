// Accepting and rejecting pairs. A mark only ever shows what the server has read from the file or written to it.

import { get, post } from "./api.js";
import { h, pause, term, update } from "./dom.js";
import { announce, fail, mended } from "./status.js";

const PAST = { accept: "Accepted", reject: "Rejected", null: "Cleared" };
const UNDO = "wordkin-undo";
const FRAME = 20; // milliseconds, for a mark to be painted before other work starts
const MOST_UNDONE = 1000;

export const keyOf = (word, neighbor) => JSON.stringify([word, neighbor]);

const named = ({ word, neighbor }) => [term(neighbor), " for ", term(word)];

export const describe = (change) => [PAST[change.after], " ", named(change)];

// Marks

const holding = new Map(); // from a pair's key to its `word`, `neighbor`, `decision`, and whether that is `implied`

/** Take note of decisions that came with another answer. */
export function learn(decisions) {
  for (const each of decisions) holding.set(keyOf(each.word, each.neighbor), each);
}

function mark(buttons) {
  const { decision, implied } = holding.get(keyOf(buttons.dataset.word, buttons.dataset.neighbor)) ?? {};
  update(buttons, "title", implied ? "Rejected in the other direction, which holds here too" : "");
  update(buttons.parentElement, "data-decision", decision ?? "");
  for (const button of buttons.children)
    update(button, "aria-pressed", !implied && button.className === decision);
}

const markAll = (within = document) => within.querySelectorAll(".decide").forEach(mark);

addEventListener("drawn", ({ target }) => markAll(target));

/** Read what the file has now for pairs with these words, and mark them. */
export async function readDecisions(words, { counts = false } = {}) {
  const found = await readReview("decisions", { word: words, reverse: true, counts });
  const asked = new Set(found.words);
  for (const [key, { word, neighbor }] of holding)
    if (asked.has(word) || asked.has(neighbor)) holding.delete(key);
  learn(found.decisions);
  markAll();
  return found;
}

// Reads and writes

const steps = JSON.parse(sessionStorage.getItem(UNDO) ?? "[]"); // this tab's changes, in groups that undo as one
let [queue, shown, reading] = [Promise.resolve(), Promise.resolve(), Promise.resolve()];
let unfinished = 0;

/**
 * Ask about the review file. The answer is never older than one before it, nor than a write of this tab:
 * reads go one at a time, and one that a write overlaps is made again. So a write never waits for a read.
 */
export function readReview(name, query) {
  async function read() {
    for (;;) {
      const writes = queue;
      await writes;
      const found = writes === queue && (await get(name, query));
      if (writes === queue) return found;
    }
  }
  const answer = reading.then(read);
  reading = answer.catch(() => {});
  return answer;
}

/** Run writes in the order of the keys that asked for them, however fast those come. */
export function inTurn(name, subject, write) {
  const failed = (error) => fail(name, [subject, ". ", error.message], () => inTurn(name, subject, write));
  // With none before it, a write starts at once, so that the server works while the page moves to the next row.
  const writing = unfinished++ ? queue.then(write) : write();
  queue = writing
    .finally(() => {
      unfinished--;
      markAll(); // only now, so that a pair in both directions is marked when both are on disk
    })
    .then(() => mended(name), failed)
    .then(() => sessionStorage.setItem(UNDO, JSON.stringify(steps.slice(-MOST_UNDONE))));
  const own = queue;
  shown = own.then(() => pause(FRAME)).then(() => own === queue && dispatchEvent(new Event("reviewed")));
  return own;
}

/** Resolves when the writes that have been asked for are done and shown. */
export const settled = () => shown;

let recent = []; // the changes since the last `checkpoint`

async function written(request, body) {
  const change = await post(request, body);
  if (change.before !== change.after) recent.push(change);
  learn([{ word: change.word, neighbor: change.neighbor, decision: change.after }]);
  return change;
}

const undoButton = () => steps.length > 0 && h("button", { onclick: undo, title: "Undo (u)" }, "Undo");

function decide(pair, decision, both) {
  const pairs = both ? [pair, { word: pair.neighbor, neighbor: pair.word }] : [pair];
  const subject = ["Not saved: ", decision ?? "clear", " ", named(pair)];
  inTurn(keyOf(pair.word, pair.neighbor), subject, async () => {
    const step = [];
    for (const each of pairs) {
      const change = await written("decide", { ...each, decision });
      if (change.before !== change.after && step.push(change) === 1) steps.push(step);
    }
    announce(h("span", describe({ ...pair, after: decision }), both && ", in both directions"), undoButton());
  });
}

/** A change leaves the list only once it is undone, or when a later decision has made it moot. */
async function undoLast(step) {
  try {
    return await written("undo", step.at(-1));
  } catch (error) {
    if (error.status !== 409) throw error;
    announce(h("span", error.message), undoButton());
  }
}

/** Returns `takeBack(isMistake)`, which reverses every write from now on, undos too, if `await isMistake()`. */
export function checkpoint() {
  const changes = [];
  let earlier;
  queue.then(() => ([recent, earlier] = [changes, steps.map((step) => [...step])]));
  return (isMistake) =>
    inTurn("letters", "A word's first letters have decided pairs", async () => {
      if (!changes.length || !(await isMistake())) return;
      for (recent = []; changes.length; changes.pop()) await undoLast(changes);
      steps.splice(0, steps.length, ...earlier);
      announce(h("span", "Those letters start a word, so what they decided is undone."));
    });
}

let lastUndo;

/** Whether the latest write is an undo that has not been answered yet. */
export const isUndoing = () => unfinished > 0 && queue === lastUndo;

export function undo() {
  lastUndo = inTurn("undo", "Not undone", async () => {
    const step = steps.at(-1);
    if (!step) return announce(h("span", "There is no decision to undo in this tab."));
    let change;
    for (; step.length; step.pop()) change = await undoLast(step);
    steps.pop();
    if (!change) return;
    const outcome = change.after ? `${change.after}ed` : "undecided";
    announce(h("span", "Undone: ", named(change), ` is ${outcome}`), undoButton());
    dispatchEvent(new CustomEvent("undone", { detail: change }));
  });
}

/** Decide the pair of some `decisionButtons`. */
export function decideOn(buttons, decision, both = "both" in buttons.dataset) {
  const { word, neighbor } = buttons.dataset;
  decide({ word, neighbor }, decision, both);
}

/** The words are as the review files them. Pressing the button of the decision that holds takes it back. */
export function decisionButtons(word, neighbor, { both = false, tabindex = -1 } = {}) {
  const button = (decision, label, sign) =>
    h(
      `button.${decision}`,
      {
        tabindex,
        name: `${decision} ${word} ${neighbor}`,
        title: `${label} (${decision[0]})`,
        "data-label": label,
        "aria-label": `${label} ${neighbor}`,
        onclick: ({ currentTarget }) =>
          decideOn(buttons, currentTarget.ariaPressed === "true" ? null : decision),
      },
      sign,
    );
  const pair = { "data-word": word, "data-neighbor": neighbor, "data-both": both };
  const buttons = h("span.decide", pair, button("accept", "Accept", "✓"), button("reject", "Reject", "✕"));
  return buttons;
}
