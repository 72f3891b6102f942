// The pages that are not a word's: the first page, and the review file.

import { link, scoringOf, state, toWord } from "./address.js";
import { catalogue, file, get, modelNamed } from "./api.js";
import { announce, decisionButtons } from "./decisions.js";
import { count, h, plural, select, term } from "./dom.js";
import { panel } from "./panel.js";

const ROWS = 200;

function firstPage() {
  const card = (model, n) =>
    h(
      "section.card",
      h(
        "header",
        h("h2", h("bdi", model.name)),
        h(
          "p.note",
          plural(model.words, "word"),
          model.tokens > 0 && `, from ${plural(model.tokens, "token")}`,
        ),
      ),
      h(
        "p.chips",
        model.examples.map((word) =>
          link(h("a.chip", term(word)), { ...toWord(word), ...(n > 0 && { model: model.name }) }),
        ),
      ),
    );
  const step = (title, text) => h("li", h("strong", title), h("p", text));
  return [
    h("h1", "Which words are alike, and why?"),
    h(
      "ol.steps",
      step("Look up a word", "See its neighbours, its senses and its collocates, under any measure."),
      step("Click a neighbour", "See the contexts that the two share, and those that part them."),
      step("Click a context", "Read the corpus lines that it was counted in."),
    ),
    catalogue.models.map(card),
  ];
}

/** Download an answer. A plain link could not send the token. */
export async function save(request, query, name) {
  try {
    const href = URL.createObjectURL(await file(request, query));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    announce(h("span", error.message), { failed: true });
  }
}

function exports(decided) {
  const scopes = [
    [0, "the reviewed words"],
    [1000, "those and the 1,000 commonest"],
  ];
  const scope = select({ name: "top", "aria-label": "Words in the SKOS file" }, scopes, decided ? 0 : 1000);
  const scoring = () => modelNamed(state().model).corpus && scoringOf("");
  const button = (label, query, name) => {
    const onclick = async ({ currentTarget: pressed }) => {
      pressed.textContent = "Writing…";
      await save("export", query(), name);
      pressed.textContent = label;
    };
    return h("button", { name, onclick }, label);
  };
  return h(
    "div.exports",
    h(
      "section.card",
      h("h2", "Solr synonyms"),
      h("p", "The accepted pairs, for Solr, Elasticsearch or OpenSearch."),
      button("Download Solr", () => ({ to: "solr" }), "synonyms.txt"),
    ),
    h(
      "section.card",
      h("h2", "SKOS"),
      h("p", "The accepted pairs, and the ten nearest less the rejected, for ", scope),
      button("Download SKOS", () => ({ to: "skos", top: scope.value, ...scoring() }), "thesaurus.ttl"),
    ),
  );
}

async function reviewPage(start) {
  const { file: path, total, counts, rows } = await get("review", { start, k: ROWS });
  const row = ({ word, neighbor, decision, line, unknown }) =>
    h(
      "tr",
      { "data-decision": decision },
      h("td", link(h("a", term(word)), toWord(word))),
      h(
        "td",
        link(h("a.name", term(neighbor)), { ...toWord(word), neighbor }),
        unknown && h("small", " ", term(unknown), " is not in the model"),
      ),
      h("td", decisionButtons(word, neighbor, { holding: decision, tabindex: 0 })),
      h("td.number", line),
    );
  const head = h("tr", h("th", "Word"), h("th", "Neighbour"), h("th", "Decision"), h("th.number", "Line"));
  return [
    h("h1", "Review"),
    h(
      "p.facts",
      h("span", `${count(counts.accept ?? 0)} accepted`),
      h("span", `${count(counts.reject ?? 0)} rejected`),
      h("code", path),
    ),
    exports(counts.accept || counts.reject),
    h(
      "section.card",
      total
        ? h("table.review", h("thead", head), h("tbody", rows.map(row)))
        : h("p.note", "Nothing yet. On a word's page, accept a neighbour with ✓ or reject it with ✕."),
      start > 0 && link(h("a.button", "Later rows"), { start: Math.max(start - ROWS, 0) || null }),
      start + ROWS < total && link(h("a.button", "Earlier rows"), { start: start + ROWS }),
    ),
  ];
}

const show = panel("plain", ({ review, start }) => (review ? reviewPage(start) : firstPage()));

export const showPage = (now, options) =>
  show(now && { review: now.page === "review", start: Number(now.start) || 0 }, options);
