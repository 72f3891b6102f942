// The bench's two long jobs, proposing and exporting, with their progress and their notes.

import { go, scoringOf } from "./address.js";
import { catalogue, download, get, modelNamed, post } from "./api.js";
import { restartBench } from "./bench.js";
import { scoringControls } from "./controls.js";
import { settled } from "./decisions.js";
import { byId, field, fill, h, plural, select } from "./dom.js";
import { closeLink, panel, problem } from "./panel.js";

const POLL = 250; // milliseconds

const chosen = {}; // the forms' values, which outlast a change of scoring

/** A select that remembers its value. */
const choice = (name, choices, usual) =>
  select({ name, onchange: ({ target }) => (chosen[name] = target.value) }, choices, chosen[name] ?? usual);

const jobs = {}; // each form's outcome and button, since a job goes on when its form is closed or drawn anew

/** A form whose button runs `work(values, job)`, which resolves to a sentence on what was done. */
function jobForm(title, action, work, ...content) {
  jobs[title] ??= [h("div.outcome", { "aria-live": "polite" }), h("button", { name: "run" }, action)];
  const [outcome, button] = jobs[title];
  async function onsubmit(event) {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    const [job, stage, meter] = [Math.random().toString(36).slice(2), h("p.note", "Working…"), h("progress")];
    const look = () => get("progress", { job }).catch(() => ({ notes: [] }));
    const polling = setInterval(async () => {
      const { description, done, total } = await look();
      if (description) stage.textContent = `${description}…`;
      if (total) Object.assign(meter, { max: total, value: done });
    }, POLL);
    button.ariaDisabled = "true";
    fill(outcome, meter, stage);
    const values = Object.fromEntries(new FormData(event.target));
    await settled(); // the job counts on the decisions before it
    const result = await work(values, job).then((text) => h("p", text), problem);
    clearInterval(polling);
    fill(
      outcome,
      result,
      (await look()).notes.map((note) => h("p.note", note)),
    );
    button.ariaDisabled = "false";
  }
  const header = h("header", h("h2", title), closeLink(title.toLowerCase(), { tool: null }));
  return [header, h("form", { onsubmit }, content, h("p", button), outcome)];
}

const SCOPES = [
  ["0", "the reviewed words"],
  ["1000", "those and the 1,000 commonest"],
  ["all", "every word"],
];

const HOLDS = {
  rules: "The accepted pairs, and the undecided rules that have a weight. No scoring enters into it.",
  neighbors:
    "Each word's accepted pairs, and its nearest less the rejected. A model's default scoring adds relations.",
  rows: "Each word's weighted contexts, in this model:",
};

function exporting(scoring) {
  const model = modelNamed(scoring.model);
  const formats = catalogue.formats.filter(({ holds }) => model.corpus || holds !== "rows");
  const to = choice(
    "to",
    formats.map(({ name, title }) => [name, title]),
    "solr",
  );
  const scope = field("Words", choice("scope", SCOPES, "0"));
  const size = field("Neighbours", choice("k", [5, 10, 20, 50, 100], 10));
  const [about, controls] = [h("p.advice"), scoringControls("", scoring)];
  const format = () => formats.find(({ name }) => name === to.value);
  function follow() {
    const { holds } = format();
    about.textContent = HOLDS[holds];
    scope.hidden = controls.hidden = holds === "rules";
    size.hidden = holds !== "neighbors";
  }
  to.addEventListener("change", follow);
  follow();

  async function work({ to, scope, k }, job) {
    const { holds } = format();
    const words = scope === "all" ? { all: true } : { top: scope };
    const query = {
      neighbors: { ...scoring, ...words, k },
      rows: { ...words, model: scoring.model, weighting: scoring.weighting },
    }[holds];
    return `Saved ${await download("export", { to, job, ...query })}.`;
  }
  return jobForm(
    "Export",
    "Download",
    work,
    h("div.fields", field("Format", to), scope, size, about),
    controls,
  );
}

// For each kind of proposal: its title, what may be typed, what stands in for that, and a word of advice.
const KINDS = {
  synonyms: [
    "synonyms",
    "For these words",
    "frequent words",
    "They learn from your decisions, so small batches are best.",
  ],
  rules: [
    "search rules",
    "For these queries",
    "the log of serve --queries, or else the commonest terms",
    "An undecided rule is exported at its weight.",
  ],
  neighbors: [
    "nearest neighbours",
    "For these words",
    "frequent words",
    "They include opposites and whatever else is used alike.",
  ],
};

function proposing() {
  const kind = choice(
    "kind",
    catalogue.proposals.map((name) => [name, KINDS[name][0]]),
  );
  const [label, typed, advice] = [h("span"), h("textarea", { name: "words", rows: 2 }), h("p.advice")];
  function follow() {
    const [, asked, usual, hint] = KINDS[kind.value];
    [label.textContent, typed.placeholder, advice.textContent] = [`${asked}, one a line`, usual, hint];
  }
  kind.addEventListener("change", follow);
  follow();

  async function work({ kind, amount, words }, job) {
    const named = words
      .split("\n")
      .map((word) => word.trim())
      .filter(Boolean);
    const { added } = await post("propose", { kind, k: Number(amount), words: named, job });
    restartBench({ show: null, find: null, relation: null });
    return `Added ${plural(added, "pair")}.`;
  }
  const amount = field("How many", choice("amount", [20, 50, 100, 200, 500], 100));
  const fields = [h("div.fields", field("What", kind), amount), h("label.field", label, typed), advice];
  return jobForm("Propose", "Add to the review", work, fields);
}

const TOOLS = { propose: ["Propose", proposing], export: ["Export", exporting] };

const buttons = Object.entries(TOOLS).map(([tool, [label]]) => {
  const onclick = ({ target }) => go({ tool: target.ariaPressed === "true" ? null : tool });
  return h(
    "button",
    { value: tool, "aria-keyshortcuts": tool[0], title: `${label} (${tool[0]})`, onclick },
    label,
  );
});
fill(byId("tools"), buttons);

const show = panel("tool", ({ tool, scoring }) => TOOLS[tool][1](scoring));

export async function showTools(now) {
  const tool = Object.hasOwn(TOOLS, now?.tool) ? now.tool : null;
  const wasOpen = buttons.some((button) => button.value === tool && button.ariaPressed === "true");
  for (const button of buttons) button.ariaPressed = String(button.value === tool);
  if ((await show(tool && { tool, scoring: scoringOf("", now) })) && tool && !wasOpen) {
    byId("tool").querySelector("[name=run]").focus();
  }
}
