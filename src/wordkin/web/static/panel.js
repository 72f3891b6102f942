// A part of the page that loads by itself, and only when what it shows has changed or may have failed.

import { go, link, toWord } from "./address.js";
import { outages } from "./api.js";
import { settled } from "./decisions.js";
import { byId, fill, h, pause, term } from "./dom.js";

const [HURRY, STALE, SLOW] = [80, 200, 400]; // milliseconds

/**
 * Returns `show(request)`, which draws `await draw(request)` in the element, or hides it if either is null.
 * An answer that arrives after a newer request is dropped. `show` resolves to whether it drew anew.
 */
export function panel(id, draw, waiting = "Working…") {
  const element = byId(id);
  const put = replacer(element);
  let [wanted, turn] = [undefined, 0];
  return async function show(request, { again = false } = {}) {
    const key = JSON.stringify(request && [request, outages]);
    if (key === wanted && !again) return false;
    const own = ++turn;
    wanted = key;
    const hurried = isOutgoing(element);
    element.ariaBusy = "true";
    const timers = [
      // A delayed CSS transition would have every quick answer painted on a layer of its own.
      setTimeout(() => isOutgoing(element) && element.classList.add("stale"), STALE),
      setTimeout(() => own === turn && put(h("p.waiting", waiting)), SLOW),
    ];
    const drawing = async () => {
      // A decision goes first. And rows that a held key runs past are not asked about.
      await Promise.all([settled(), hurried && pause(HURRY)]);
      return own === turn && draw(request);
    };
    const content = await (request ? drawing() : Promise.resolve(null)).catch((error) => {
      if (own === turn) wanted = undefined;
      return problem(error);
    });
    timers.forEach(clearTimeout);
    if (own !== turn) return false;
    put(content);
    element.ariaBusy = "false";
    element.classList.remove("stale");
    element.dispatchEvent(new Event("drawn", { bubbles: true }));
    return true;
  };
}

/** Returns what replaces an element's content. A control with a `name` keeps the focus, even across a wait. */
function replacer(element) {
  let name;
  return (content) => {
    const active = document.activeElement;
    if (element.contains(active)) name = active.getAttribute("name");
    else if (active !== document.body || !element.querySelector(".waiting")) name = null;
    fill(element, content).hidden = !content;
    if (name) element.querySelector(`[name="${CSS.escape(name)}"]`)?.focus();
  };
}

/** Whether an element is in a panel that is about to show something else. */
export const isOutgoing = (element) => element.closest("[aria-busy=true]") !== null;

/** Resolves when no panel within `element` is loading. */
export async function allDrawn(element) {
  while (element.querySelector("[aria-busy=true]"))
    await new Promise((resume) => element.addEventListener("drawn", resume, { once: true }));
}

/** `toSuggestion` gives the change of address for a near spelling. */
export function problem(error, toSuggestion = toWord) {
  const near = (error.suggestions ?? []).map((word) => link(h("a.chip", term(word)), toSuggestion(word)));
  return h(
    "div.problem",
    { role: "alert" },
    h("p", near.length ? error.message.replace(/ Did you mean .*\?$/s, "") : error.message),
    near.length > 0 && h("p.chips", "Did you mean", near),
    error.passing && h("p", h("button", { onclick: () => go({}) }, "Try again")),
  );
}

export const closeLink = (what, changes) =>
  link(h("a.close", { "aria-label": `Close ${what}`, title: "Close (Esc)" }, "×"), changes);
