// What is known of the word by itself: its frequency, its collocates, and a wordnet's definitions.

import { link, scoringOf, sides } from "./address.js";
import { get, getIfKnown, modelNamed } from "./api.js";
import { bar, count, h, plural, score, term } from "./dom.js";
import { toLines } from "./lines.js";
import { panel } from "./panel.js";

// How to read a relation, with ~ for the word and … for the context.
const READINGS = {
  subj: ["~ is the subject of …", "… is the subject of ~"],
  obj: ["~ is the object of …", "… is the object of ~"],
  amod: ["adjectives of ~", "nouns with ~"],
  advmod: ["adverbs of ~", "~ modifies …"],
  compound: ["… ~", "~ …"],
  conj: ["~ and/or …"],
  appos: ["~, the …"],
  poss: ["…'s ~", "~'s …"],
  pred: ["~ is …", "… is ~"],
  nmod_: ["~ @ …", "… @ ~"],
  obl_: ["verb @ ~", "~ @ …"],
  left: ["before ~"],
  right: ["after ~"],
};

function reading(relation, word) {
  const [, name, preposition, inverse] = /^([^_]*?(?:_|(?=-inv$)|$))(.*?)(-inv)?$/s.exec(relation);
  const pattern = Object.hasOwn(READINGS, name) && READINGS[name][inverse ? 1 : 0];
  const filled = { "~": () => term(word), "@": () => h("bdi", preposition) };
  return pattern && pattern.split(/([~@])/).map((piece) => filled[piece]?.() ?? piece);
}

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

const collocates = panel("collocates", async ({ word, model }) => {
  const { relations } = modelNamed(model);
  const found = await getIfKnown("collocates", { word, model, k: relations ? 16 : 36 });
  if (!found?.groups.length) return null;
  const weights = found.groups.flatMap((group) => group.contexts.map((each) => each.weight));
  const strongest = Math.max(...weights);
  const item = (relation) => (each) => {
    const name = each.context.startsWith(`${relation}:`)
      ? each.context.slice(relation.length + 1)
      : each.context;
    const content = [
      h("span.name", term(name)),
      bar(each.weight / strongest),
      h("span.count", count(each.count)),
    ];
    const title = `${each.context}: ${found.weighting} ${score(each.weight)}`;
    return h("li", link(h("a.context", { title }, content), toLines(model, "word", each.context)));
  };
  const most = found.groups.length > 3 ? 8 : Infinity;
  const group = ({ relation, contexts }) =>
    h(
      "div",
      relation != null && h("h3", h("span", reading(relation, found.word)), h("span.relation", relation)),
      h("ol", contexts.slice(0, most).map(item(relation))),
    );
  return [
    h("header", h("h2", "Collocates"), h("p.note", `Bars are ${found.weighting} and figures are counts.`)),
    h(relations ? "div.sketch" : "div.flowing", found.groups.map(group)),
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
  if (!now) return Promise.all([heading, collocates, definitions].map((show) => show(null)));
  const { word } = now;
  const models = sides(now).map((side) => modelNamed(scoringOf(side, now).model));
  const counted = models.find((model) => model.corpus);
  const defined = models.find((model) => ["wordnet", "hybrid", "concepts"].includes(model.kind));
  return Promise.all([
    heading({ word, model: now.model }),
    collocates(counted ? { word, model: counted.name } : null),
    definitions(defined ? { word, model: defined.name } : null),
  ]);
}
