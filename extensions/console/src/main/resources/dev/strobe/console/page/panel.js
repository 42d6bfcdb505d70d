// Lets a script add a section to the page. panels.js lists such scripts.

import { Refusal } from "./api.js";
import { byId, html, remark, show } from "./dom.js";

const panels = [];

/**
 * Adds a section above the one with the element `before`, and returns its body, which has the `id`.
 * `style` is the address of a style sheet, relative to the page. Once a second, `refresh` gets the
 * body and `{ job, steps, transform, choose }`, where `transform` is the chosen one.
 */
export function addPanel({ id, title, hint = "", wide = false, before = "errors", style, refresh }) {
  const body = html("div", { id });
  const heading = html("h2", {}, `${title} `, html("span", { class: "quiet" }, hint));
  byId(before).closest("section").before(html("section", { class: wide ? "wide" : "" }, heading, body));
  if (style) {
    document.head.append(html("link", { rel: "stylesheet", href: style }));
  }
  if (refresh) {
    panels.push({ body, refresh });
  }
  return body;
}

/** A panel shows the job's refusal in place of its content. */
export const refreshPanels = (view) =>
  Promise.all(
    panels.map(async ({ body, refresh }) => {
      try {
        await refresh(body, view);
      } catch (error) {
        if (!(error instanceof Refusal)) {
          throw error;
        }
        show(body, remark(error.message));
      }
    }),
  );
