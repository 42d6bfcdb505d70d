// Shows the call behind an error or a dead letter.

import { html } from "./dom.js";
import { json } from "./format.js";

/** Lists what a failed call was for, and then any further fields. */
export function describeCall(failed, further = {}) {
  const fields = {
    Key: failed.key === null ? null : json(failed.key),
    Element: failed.element === null ? null : json(failed.element),
    Timer: failed.timer,
    Timestamp: failed.timestamp,
    Window: failed.window,
    Source: failed.source,
    ...further,
  };
  const known = Object.entries(fields).filter(([, value]) => value !== null);
  return html("dl", { class: "call" }, ...known.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}
