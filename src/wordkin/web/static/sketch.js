// A word's collocates under headings in plain words, and with a second word, how the two differ.

import { go, link, onBench } from "./address.js";
import { counted, get, getIfKnown } from "./api.js";
import { bar, count, h, score, select, term } from "./dom.js";
import { READING, toLines } from "./lines.js";
import { panel } from "./panel.js";

const USUAL_ROWS = 8;
const MOST_ROWS = 200;
const MOST_RELATIONS = 100;

const groups = (rows, name) => [...Map.groupBy(rows, (row) => row[name])];

const collocate = (row, model, whose, title, ...figures) =>
  h(
    "li",
    link(
      h("a.context", { title }, h("span.name", term(row.collocate)), figures),
      toLines(model, whose, row.context, null, row.pos),
    ),
  );

function ofOne(rows, model) {
  const strongest = Math.max(...rows.map((row) => row.score));
  const item = (row) => {
    const title = [row.phrase, `logDice ${score(row.score)}`].filter(Boolean).join("\n");
    return collocate(
      row,
      model,
      "word",
      title,
      bar(row.score / strongest),
      h("span.count", count(row.count)),
    );
  };
  const block = ([heading, own]) => h("div", h("h3", { dir: "auto" }, heading), h("ol", own.map(item)));
  return h("div.sketch", groups(rows, "heading").map(block));
}

function ofTwo(rows, model) {
  const { word1, word2 } = rows[0];
  const whose = (row) => (row.goes_with === word1 ? "word" : row.goes_with === word2 ? "neighbor" : "both");
  const item = (row) =>
    collocate(
      row,
      model,
      whose(row),
      row.phrase,
      h("span.count", count(row.count1), " · ", count(row.count2)),
    );
  const column = (own, side, tag) => h(tag, own.filter((row) => whose(row) === side).map(item));
  const block = ([heading, own]) =>
    h(
      "div.difference",
      h("h3", { dir: "auto" }, heading),
      column(own, "word", "ol.first"),
      column(own, "both", "ol"),
      column(own, "neighbor", "ol.second"),
    );
  const legend = h(
    "div.leanings",
    h("span.first", term(word1)),
    h("span", "both"),
    h("span.second", term(word2)),
  );
  return [legend, groups(rows, "heading").map(block)];
}

/** A sketch leaves out the rare relations. Any of them can be asked for by name. */
async function relationChoice({ word, model, relation }) {
  const found = await get("collocates", { word, model, k: 1, relations: MOST_RELATIONS });
  const names = found.groups.map((group) => group.relation);
  const attributes = {
    name: "under",
    "aria-label": "Relation",
    onchange: ({ target }) => go({ under: target.value }),
  };
  return names.length > 2 && select(attributes, [["", "the chief relations"], ...names], relation);
}

async function draw(query) {
  const { neighbor, model, k, relation } = query;
  const found = await getIfKnown("sketch", query).catch((error) => {
    if (neighbor && !error.passing) return null; // as when the two share no part of speech
    throw error;
  });
  if (!found || (!found.rows.length && !relation)) return null;
  const section = ([pos, rows]) => [
    pos && h("p.pos", pos.toLowerCase()),
    (neighbor ? ofTwo : ofOne)(rows, model),
  ];
  const help = neighbor ? "Figures are each word's counts." : "Bars are logDice and figures are counts.";
  const more = link(h("a.button", { name: "more" }, "More collocates"), {
    collocates: Math.min(k * 3, MOST_ROWS),
  });
  return [
    h("header", h("h2", neighbor ? "Difference" : "Sketch"), h("p.note", help)),
    found.rows.length
      ? groups(found.rows, "pos").map(section)
      : h("p.note", "No collocate is seen often enough."),
    h("footer", k < MOST_ROWS && more, (k > USUAL_ROWS || relation) && (await relationChoice(query))),
  ];
}

const show = panel("sketch", draw, READING);

export function showSketch(now) {
  const model = now.word && !onBench(now) && counted(now.model)?.name;
  const k = Math.min(Number(now.collocates) || USUAL_ROWS, MOST_ROWS);
  return show(model ? { word: now.word, neighbor: now.neighbor, model, k, relation: now.under } : null);
}
