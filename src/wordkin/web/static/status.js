// The foot of the page: the latest news, and the failures, which stay until they are mended or dismissed.

import { byId, fill, h } from "./dom.js";

const failures = new Map();

const dismiss = (onclick) => h("button.quiet", { "aria-label": "Dismiss", onclick }, "×");

/** News stays until there is other news, so that its Undo does not vanish under the pointer. */
export function announce(...content) {
  const clear = () => fill(byId("status"));
  fill(byId("status"), h("p", content, dismiss(clear)));
}

/** Report that the job called `name` has failed. A later failure of the same job takes its place. */
export function fail(name, message, retry) {
  mended(name);
  const onclick = () => {
    again.disabled = true; // a second click on a failed undo would undo another decision
    retry();
  };
  const again = retry && h("button", { onclick }, "Try again");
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
