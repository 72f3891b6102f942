// Why two words are close: the reasons for their relation, a chart of their contexts, a path through a wordnet, or a hybrid's parts.

import { NO_SELECTION, link, onBench, scoringOf, selectedSide, state, toWord } from "./address.js";
import { catalogue, get, getIfKnown, modelNamed } from "./api.js";
import { caption, chart } from "./chart.js";
import { onEntry } from "./controls.js";
import { decisionButtons } from "./decisions.js";
import { byId, h, isWide, score, term } from "./dom.js";
import { allDrawn, closeLink, panel, problem } from "./panel.js";
import { reasons } from "./reasons.js";
import { currentRow, focusRow } from "./rows.js";

const USUAL_ROWS = 8;
const MOST_ROWS = 200;

function step({ link, words, sense, ic, gloss }) {
  const name = h("small", sense, ic != null && ` · IC ${score(ic)}`);
  return h(
    "li",
    link && h("span.relation", link),
    h("div", h("strong", term(words)), " ", name),
    gloss && h("p", { dir: "auto" }, gloss),
  );
}

/** Any other evidence. A column `why` holds sentences, which get a row of their own. */
function table(rows) {
  const names = Object.keys(rows[0]).filter((name) => name !== "why");
  const isText = (name) => rows.every((row) => typeof row[name] === "string");
  const title = (name) => h(isText(name) ? "th" : "th.number", name);
  const cell = (row) => (name) =>
    isText(name) ? h("td", term(row[name])) : h("td.number", score(row[name]));
  const body = rows.map((row) => [
    h("tr", names.map(cell(row))),
    row.why && h("tr", h("td.reason", { colspan: names.length }, row.why)),
  ]);
  return h("div.scrolls", h("table", h("thead", h("tr", names.map(title))), h("tbody", body)));
}

/** The evidence in the form that suits its columns, and a caption. */
function evidence(why, model) {
  const [first] = why.evidence;
  if (!first) return [];
  if ("group" in first && "weight1" in first) return [chart(why, model), caption(why)];
  return ["sense" in first && "link" in first ? h("ol.route", why.evidence.map(step)) : table(why.evidence)];
}

const verdict = (why, model) =>
  h(
    "p.verdict",
    why.score == null ? `no ${why.kind}` : [`${why.kind} `, h("strong", score(why.score))],
    ` · ${why.measure}`,
    catalogue.models.length > 1 && [" · ", h("bdi", modelNamed(model).name)],
  );

function explanation(why, model, k) {
  const [figure, help] = evidence(why, model);
  const totals = Object.entries(why.totals).filter(([name, total]) => name !== "score" && total != null);
  const rule = [why.rule, ...totals.map(([name, total]) => `${name} = ${score(total)}`)].join("; ");
  const more = k < MOST_ROWS && Object.values(why.groups).some((rows) => rows > k);
  return [
    verdict(why, model),
    figure,
    h(
      "footer",
      h("p.note", `${rule}. `, help),
      more && link(h("a.button", { name: "more" }, "More"), { contexts: Math.min(k * 3, MOST_ROWS) }),
    ),
  ];
}

/** The pair's path in a wordnet that is served beside the chosen model. */
async function path(word, neighbor, model) {
  const net = catalogue.models.find(({ kind }) => kind === "wordnet");
  if (!net || net === modelNamed(model)) return null;
  const why = await getIfKnown("explain", { word, neighbor, model: net.name });
  return why?.evidence.length > 0 && h("div.further", verdict(why, net.name), evidence(why, net.name));
}

const scores = ({ word, neighbor, scoring, k }) =>
  get("explain", { word, neighbor, k, ...scoring }).then((why) => explanation(why, scoring.model, k));

export function pairTitle({ word, neighbor }) {
  const own = (colour, name) => link(h(`a.${colour}`, { title: "Open its page" }, term(name)), toWord(name));
  return h("h2.pair", own("first", word), h("span.and", " and "), own("second", neighbor));
}

/** A pair can be decided even if the model lacks one of its words. On the bench that is no mistake. */
async function draw(request) {
  const { word, neighbor, scoring, bench, related } = request;
  const asked = get("pair", { word, neighbor, model: scoring.model });
  async function unexplained(error) {
    const { unknown } = await asked;
    if (bench && unknown.length)
      return h("p.note", "No reasons: ", term(unknown[0]), " is not in the model.");
    const misspelt = unknown.includes(word) ? "word" : "neighbor";
    return problem(error, (near) => ({ [misspelt]: near }));
  }
  const [pair, ...parts] = await Promise.all([
    asked,
    (related
      ? get("reasons", { word, neighbor, model: scoring.model }).then((found) =>
          reasons(found, scoring.model),
        )
      : scores(request)
    ).catch(unexplained),
    !related && path(word, neighbor, scoring.model),
  ]);
  if (bench) return parts; // the row's own card names the pair
  const buttons = pair.filed_as[0] !== pair.filed_as[1] && decisionButtons(...pair.filed_as, { tabindex: 0 });
  return [h("header", pairTitle(pair), buttons, closeLink("the explanation", NO_SELECTION)), parts];
}

const element = byId("why");
const show = panel("why", draw, "Gathering the evidence…");

// Beside an entry the reasons come first, and the contexts get a card of their own. A fault is told above it.
const showContexts = panel("contexts", async (request) => {
  const { word, neighbor, scoring } = request;
  const parts = await Promise.all([scores(request).catch(() => null), path(word, neighbor, scoring.model)]);
  return parts.some(Boolean) ? [h("header", h("h2", "Contexts")), parts] : null;
});

let last = {};

/** On a narrow screen the evidence lies below the list, and the focus has to go with the view. */
export function revealWhy() {
  const [top, active] = [byId("row").hidden ? element : byId("row"), document.activeElement];
  // Somebody who has gone on to type another word would have its letters taken for keys.
  if (active.matches("input") && active.value !== state().neighbor) return;
  top.scrollIntoView({ block: "start" });
  if (!isWide() || byId("second").contains(active)) top.focus({ preventScroll: true });
}

export async function showWhy(now) {
  const { word, neighbor } = now;
  const k = Math.min(Number(now.contexts) || USUAL_ROWS, MOST_ROWS);
  const [scoring, bench] = [scoringOf(selectedSide(now), now), onBench(now)];
  const related = bench ? modelNamed(now.model).corpus : onEntry(now);
  const request = word && neighbor ? { word, neighbor, scoring, k, bench, related } : null;
  showContexts(related ? request : null);
  if (!(await show(request))) return;
  const before = last;
  const own = (last = { word, neighbor });
  if (!neighbor && before.neighbor && word === before.word) focusRow(currentRow());
  if (!neighbor || (word === before.word && neighbor === before.neighbor)) return;
  if (isWide()) return revealWhy();
  await allDrawn(byId("lists")); // or they would push it out of view again
  if (!bench && own === last) revealWhy();
}
