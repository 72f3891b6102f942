// The first page.

import { NO_CHOICES, link, toWord } from "./address.js";
import { catalogue } from "./api.js";
import { h, plural, term } from "./dom.js";
import { panel } from "./panel.js";

/** A word opens in the model that it is listed under, whatever was chosen before. */
function card(model, n) {
  const choices = { ...NO_CHOICES, ...(n > 0 ? { model: model.name } : catalogue.start) };
  const size = [plural(model.words, "word"), model.tokens > 0 && `, from ${plural(model.tokens, "token")}`];
  const chips = model.examples.map((word) => link(h("a.chip", term(word)), { ...toWord(word), ...choices }));
  return h(
    "section.card",
    h("header", h("h2", h("bdi", model.name)), h("p.note", size)),
    h("p.chips", chips),
  );
}

const step = (title, text) => h("li", h("strong", title), h("p", text));

const show = panel("plain", () => [
  h("h1", "Which words are alike, and why?"),
  h(
    "ol.steps",
    step("Look up a word", "See its synonyms, its opposites, its collocates and its neighbours."),
    step("Click one of them", "See the reasons, the contexts that the two share, and those that part them."),
    step("Click a context", "Read the corpus lines that it was counted in."),
  ),
  catalogue.models.map(card),
]);

export const showFirstPage = (now) => show(now && {});
