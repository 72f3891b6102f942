// Good examples: of a word, or of two words in the sense that they share.

import { link } from "./address.js";
import { counted, getIfKnown } from "./api.js";
import { h } from "./dom.js";
import { READING, direction, source } from "./lines.js";
import { panel } from "./panel.js";

const USUAL = 4;
const MOST = 108;

function example(colour, { sentence, start, end, word, score, file, line, place = "line", ...fields }) {
  const part = (from, to) => [...sentence].slice(from, to).join(""); // the server counts code points
  return h(
    `li.example.${colour}`,
    h("q", { dir: direction(sentence) }, part(0, start), h("strong", part(start, end)), part(end)),
    source({ file, line, place, fields }),
  );
}

async function draw({ word, neighbor, model, k }) {
  const of = async (colour, query) =>
    ((await getIfKnown("examples", { model, ...query }))?.rows ?? []).map((row) => example(colour, row));
  const each = Math.ceil(k / 2);
  const lists = await Promise.all(
    neighbor
      ? [
          of("first", { word, like: neighbor, k: each }),
          of("second", { word: neighbor, like: word, k: each }),
        ]
      : [of("first", { word, k })],
  );
  const full = lists.some((list) => list.length >= (neighbor ? each : k));
  const more = full && k < MOST && link(h("a.more", { name: "more" }, "More examples"), { examples: k * 3 });
  return lists.flat().length ? [h("header", h("h2", "Examples"), more), h("ol", lists)] : null;
}

const show = panel("examples", draw, READING);

export function showExamples({ word, neighbor, model, examples }) {
  const k = Math.min(Number(examples) || USUAL, MOST);
  return show(word && counted(model) ? { word, neighbor, model: counted(model).name, k } : null);
}
