// A form that asks the job for something that takes a few seconds and needs the token.

import { call, Refusal } from "./api.js";
import { token } from "./controls.js";
import { html, remark } from "./dom.js";

/** Adds the form to the body. `draw` turns the route's answer into what is shown below the form. */
export function askOnDemand(body, { route, action, fields = [], parameters = () => ({}), draw }) {
  const button = html("button", {}, action);
  const result = html("div", {});
  async function submit(event) {
    event.preventDefault();
    button.disabled = true;
    result.replaceChildren(remark("Watching the job…"));
    try {
      result.replaceChildren(draw(await call(route, parameters(), { method: "POST", token: token() })));
    } catch (error) {
      result.replaceChildren(remark(error instanceof Refusal ? error.message : "The job did not answer."));
    } finally {
      button.disabled = false;
    }
  }
  body.append(html("form", { submit }, ...fields, button), result);
}
