// A word's entry: its synonyms, its opposites and the rest, each with its confidence and its chief reason.

import { get } from "./api.js";
import { bar, h, percent, term } from "./dom.js";
import { panel } from "./panel.js";
import { hasConfidence, said } from "./reasons.js";
import { neighborRow } from "./rows.js";

const HEADINGS = {
  synonym: "Synonyms",
  variant: "Variants",
  opposite: "Opposites",
  broader: "Broader",
  narrower: "Narrower",
  sibling: "Of the same kind",
  derived: "Derived",
  related: "Related",
  name: "Names",
};

function row(found, entry) {
  const cells = [
    h("span.name", term(entry.neighbor)),
    h("small.name", { title: said(entry) }, said(entry)),
    hasConfidence(entry.relation) && [bar(entry.confidence), h("span.score", percent(entry.confidence))],
  ];
  return neighborRow(found, entry, cells);
}

async function draw(query) {
  const found = await get("entry", query);
  const group = ([relation, entries], n) => [
    h("h3.group", HEADINGS[relation] ?? relation, n === 0 && hasConfidence(relation) && h("small", "confidence")),
    h(
      "ol",
      entries.map((entry) => row(found, entry)),
    ),
  ];
  const groups = [...Map.groupBy(found.neighbors, (entry) => entry.relation)];
  return h("div.list", groups.length ? groups.map(group) : h("p.note", "No other word is close to it."));
}

const show = panel("entry", draw, "Sorting its neighbours… The first entry takes a few seconds.");

export const showEntry = (now) => show(now && { word: now.word, model: now.model, k: now.each });
