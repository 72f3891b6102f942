// A pair's relation, and the reasons for and against it. A reason with a count opens its corpus lines.

import { link } from "./address.js";
import { bar, h, percent, plural } from "./dom.js";
import { toLines } from "./lines.js";

export const said = ({ reason, count }) =>
  count ? `${reason} ${count === 1 ? "once" : plural(count, "time")}` : reason;

/** Related words and names go by closeness. Their confidence is only that they are none of the other relations. */
export const hasConfidence = (relation) => !["related", "name"].includes(relation);

export function reasons({ relation, confidence, reasons: rows }, model) {
  const longest = Math.max(...rows.map(({ share }) => Math.abs(share)));
  function item(row) {
    const weight = bar(Math.abs(row.share) / longest);
    weight.toggleAttribute("data-negative", row.share < 0);
    const cells = [h("span", { dir: "auto" }, said(row)), weight, h("span.part", percent(row.share))];
    if (!row.pattern) return h("li", h("span.context", cells));
    return h(
      "li",
      link(h("a.context", { title: "Show its corpus lines" }, cells), toLines(model, "phrase", row.pattern)),
    );
  }
  return [
    h(
      "p.verdict",
      h("strong", relation ?? "no clear relation"),
      relation && hasConfidence(relation) && ` · ${percent(confidence)} confidence`,
    ),
    h("ol.reasons", rows.map(item)),
    rows.some(({ share }) => share < 0) && h("p.note", "A dashed bar speaks against it."),
  ];
}
