// Making elements. A string always becomes a text node, so no word or corpus line is ever read as markup.

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export const byId = (id) => document.getElementById(id);

/** `h("a.chip", {href, onclick}, ...children)`. An attribute or child that is null or false is left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** Set an attribute if that changes it. Even an equal value would have the browser style the element anew. */
export function update(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/** A word that keeps its own direction of writing, whatever stands around it. */
export const term = (word) => h("bdi.term", word);

/** A context such as `obj:eat`, with its relation set apart if the model has relations. */
export function contextName(context, related) {
  const parts = related && /^([^:]+):(.+)$/s.exec(context);
  return parts ? [h("span.relation", parts[1], ":"), term(parts[2])] : term(context);
}

/** A bar that fills `share` of its track. */
export const bar = (share) =>
  h("span.bar", { "--share": Math.min(Math.max(share || 0, 0), 1), "aria-hidden": "true" });

export const field = (label, control) => h("label.field", h("span", label), control);

/** Whether the two panes stand side by side. */
export const isWide = () => matchMedia("(min-width: 60rem)").matches;

export const select = (attributes, choices, chosen) => h("select", attributes, options(choices, chosen));

/** Choices are values, or `[value, text]`. */
export const options = (choices, chosen) =>
  choices
    .map((choice) => (Array.isArray(choice) ? choice : [choice, choice]))
    .map(([value, text]) => h("option", { value, selected: String(value) === String(chosen ?? "") }, text));

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const precise = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });

export const count = (value) => (value == null ? "" : whole.format(value));

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share) => (share == null ? "" : `${Math.round(100 * share)}%`);

export function score(value) {
  if (value == null) return "–";
  if (typeof value === "string") return value.replace("inf", "∞");
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return count(Math.round(value));
  return Math.abs(value) < 1e-4 ? value.toExponential(1) : precise.format(value);
}
