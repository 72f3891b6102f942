// Corpus lines, aligned on the word.

import { NO_LINES } from "./address.js";
import { catalogue, get, modelNamed } from "./api.js";
import { byId, contextName, h, plural, term } from "./dom.js";
import { closeLink, panel, problem } from "./panel.js";
import { currentRow, focusRow } from "./rows.js";

/** The change of address that shows the lines of the `word`, the `neighbor` or `both` in a context, or of a `phrase`. */
export function toLines(model, whose, context = null, view = null, tag = null) {
  const corpus = catalogue.models.length > 1 ? modelNamed(model).name : null;
  return { lines: whose, context, view, tag, corpus };
}

/** The text from `start` to `end`, with the context's word marked. The server counts code points. */
function stretch(characters, start, end, partners) {
  const pieces = [];
  for (const [from, to] of partners.toSorted((a, b) => a[0] - b[0])) {
    if (from < start || to > end) continue;
    pieces.push(characters.slice(start, from).join(""), h("mark", characters.slice(from, to).join("")));
    start = to;
  }
  return h("span", pieces, characters.slice(start, end).join(""));
}

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;

/** By most of its letters: an excerpt starts anywhere, so its first letter may be a foreign name's. */
export const direction = (text) =>
  2 * (text.match(RIGHT_TO_LEFT) ?? []).length > (text.match(/\p{L}/gu) ?? []).length ? "rtl" : "ltr";

/** Where a line is from: its document's chief fields, or else its file. The tooltip has all of both. */
export function source({ file, line, place, fields, citation }) {
  const title = [
    `${file}, ${place} ${line}`,
    ...Object.entries(fields).map((field) => field.join(": ")),
  ].join("\n");
  if (citation) return h("span.source.cited", { title }, h("span", citation));
  return h(
    "span.source",
    { title },
    h("span", file.split(/[\\/]/).at(-1)),
    place === "line" ? `:${line}` : `, ${place} ${line}`,
  );
}

function line({ text, match: [start, end], partners, ...origin }) {
  const characters = [...text];
  return h(
    "li",
    source(origin),
    h(
      "span.text",
      { dir: direction(text) },
      h("span.before", stretch(characters, 0, start, partners)),
      h("strong", characters.slice(start, end).join("")),
      h("span.after", stretch(characters, end, characters.length, partners)),
    ),
  );
}

async function linesOf(query, colour, k) {
  const found = await get("lines", { ...query, k });
  const list = h("ol", found.lines.map(line));
  const more = h("button.quiet", { hidden: found.lines.length >= found.total }, "More lines");
  more.onclick = async () => {
    const start = list.children.length;
    const next = await get("lines", { ...query, k: 50, start }).catch((error) =>
      more.replaceWith(problem(error)),
    );
    if (!next || start !== list.children.length) return;
    list.append(...next.lines.map(line));
    more.hidden = list.children.length >= next.total;
  };
  return h(
    `div.concordance.${colour}`,
    h("h3", term(found.word), " ", h("small", plural(found.total, "line")), more),
    list,
  );
}

function ofWords({ word, neighbor, whose, context, view, pos, model }) {
  const wanted = [
    whose !== "neighbor" && [word, "first"],
    whose !== "word" && neighbor && [neighbor, "second"],
  ].filter(Boolean);
  const k = wanted.length > 1 ? 4 : 20;
  return wanted.map(([each, colour]) => linesOf({ word: each, context, view, pos, model }, colour, k));
}

async function draw(request) {
  const { whose, context, view, model } = request;
  const blocks = whose === "phrase" ? [linesOf({ word: context, model }, "first", 20)] : ofWords(request);
  const related = modelNamed(model).relations || view != null;
  const within = whose !== "phrase" &&
    context != null && [" with ", h("mark", contextName(context, related))];
  return [
    h("header", h("h2", "Corpus lines", within), closeLink("the lines", NO_LINES)),
    h("div.scrolls", { tabindex: 0 }, await Promise.all(blocks).catch(problem)),
  ];
}

export const READING = "Reading the corpus… This is slow only the first time.";

const show = panel("lines", draw, READING);

let opener;

/** The lines lie at the page's end, so the focus goes there from the link that opened them, and back. */
export async function showLines({ word, neighbor, lines, context, view, tag, corpus, model }) {
  const [element, active] = [byId("lines"), document.activeElement];
  const request = lines
    ? { word, neighbor, whose: lines, context, view, pos: tag, model: corpus ?? model }
    : null;
  const hadFocus = !element.hidden && (element.contains(active) || active === document.body);
  if (lines && active.matches("a") && !element.contains(active)) opener = active;
  if (!(await show(request))) return;
  if (lines && document.activeElement === opener) element.focus({ preventScroll: true });
  if (!lines && hadFocus) {
    if (opener?.checkVisibility()) opener.focus();
    else focusRow(currentRow());
  }
}
