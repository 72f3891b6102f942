// What is known of the word by itself: its frequency, and a wordnet's definitions.

import { link, scoringOf, sides } from "./address.js";
import { get, getIfKnown, modelNamed } from "./api.js";
import { count, h, plural, term } from "./dom.js";
import { toLines } from "./lines.js";
import { panel } from "./panel.js";

const heading = panel("heading", async ({ word, model }) => {
  const found = await get("word", { word, model }).catch(() => ({ word }));
  const lines = found.frequency > 0 && toLines(model, "word");
  return [
    h("h1", term(found.word)),
    h(
      "p.facts",
      found.pos && h("span", found.pos.toLowerCase()),
      lines && link(h("a", { title: "Show its corpus lines" }, plural(found.frequency, "occurrence")), lines),
      found.rank && h("span", `rank ${count(found.rank)}`),
    ),
  ];
});

const definitions = panel("definitions", async (query) => {
  const found = await getIfKnown("word", query);
  if (!found?.definitions.length) return null;
  const item = ({ name, lemmas, gloss }) =>
    h(
      "li",
      h("strong", term(lemmas.join(", "))),
      " ",
      h("small", name),
      gloss && h("p", { dir: "auto" }, gloss),
    );
  return [h("header", h("h2", "In the wordnet")), h("ol.glosses", found.definitions.map(item))];
});

export function showProfile(now) {
  if (!now) return Promise.all([heading, definitions].map((show) => show(null)));
  const { word } = now;
  const models = sides(now).map((side) => modelNamed(scoringOf(side, now).model));
  const defined = models.find((model) => ["wordnet", "hybrid", "concepts"].includes(model.kind));
  return Promise.all([
    heading({ word, model: now.model }),
    definitions(defined ? { word, model: defined.name } : null),
  ]);
}
