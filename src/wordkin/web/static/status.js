// The foot of the page: the latest news, and the failures, which stay until they are mended or dismissed.

import { byId, fill, h } from "./dom.js";

const failures = new Map();
let fading;

const dismiss = (onclick) => h("button.quiet", { "aria-label": "Dismiss", onclick }, "×");

export function announce(...content) {
  const clear = () => fill(byId("status"));
  clearTimeout(fading);
  fill(byId("status"), h("p", content, dismiss(clear)));
  fading = setTimeout(clear, 10_000);
}

/** Report that the job called `name` has failed. A later failure of the same job takes its place. */
export function fail(name, message, retry) {
  mended(name);
  const again = retry && h("button", { onclick: retry }, "Try again");
  failures.set(
    name,
    h(
      "p",
      h("span", message),
      again,
      dismiss(() => mended(name)),
    ),
  );
  byId("failures").append(failures.get(name));
}

export function mended(name) {
  failures.get(name)?.remove();
  failures.delete(name);
}
