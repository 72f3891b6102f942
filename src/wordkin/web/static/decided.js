// All the decided pairs of a word, in both directions, whether or not a list offers them.

import { toNeighbor, toWord } from "./address.js";
import { decisionButtons, keyOf, readDecisions } from "./decisions.js";
import { h, term } from "./dom.js";
import { panel } from "./panel.js";
import { pairRow } from "./rows.js";

/** `spellings` are the head word and what was typed for it, since a search rule's words are filed as typed. */
function row({ head, spellings }, [word, neighbor]) {
  const [outward, buttons] = [spellings.includes(word), decisionButtons(word, neighbor)];
  const other = outward ? neighbor : word;
  const picks = outward ? toNeighbor(neighbor, "") : { ...toWord(word), neighbor };
  const cells = [h("span.name", term(other)), !outward && h("small", "has ", term(head), " in its own list")];
  return pairRow({ picks, opens: other, title: other, buttons }, cells);
}

const show = panel("decided", ({ pairs, ...about }) => [
  h("h3.group", "Decided"),
  h(
    "ol",
    pairs.map((pair) => row(about, pair)),
  ),
]);

// A pair that is cleared keeps its row until the word is left, so that the rows do not move under the pointer.
let [shownFor, listed] = [undefined, new Map()];

export async function showDecided(now) {
  if (now?.word !== shownFor) {
    [shownFor, listed] = [now?.word, new Map()];
    show(null);
  }
  if (!now) return;
  const found = await readDecisions([now.word]);
  if (now.word !== shownFor) return;
  for (const { word, neighbor, implied } of found.decisions) {
    if (!implied) listed.set(keyOf(word, neighbor), [word, neighbor]);
  }
  await show(listed.size ? { head: found.word, spellings: found.words, pairs: [...listed.values()] } : null);
}
