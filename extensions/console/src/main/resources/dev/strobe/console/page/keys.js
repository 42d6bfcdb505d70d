// Shows the hot keys and the skew of each keyed step, and the steps that get late elements.

import { call } from "./api.js";
import { token } from "./controls.js";
import { html, number, remark, show, table, text } from "./dom.js";
import { json, percent, whole } from "./format.js";
import { addPanel } from "./panel.js";

addPanel({
  id: "hot-keys",
  title: "Hot keys",
  hint: "Counted before any combine",
  before: "cause",
  async refresh(body) {
    const steps = await call("hot-keys", {}, { token: token() });
    const content = steps.length > 0 ? steps.map(drawStep) : [remark("No step has keys.")];
    show(body, html("div", { class: "scroll" }, ...content));
  },
});

function drawStep({ label, skew, keys, showsKeys }) {
  const columns = [
    text("Key", ({ key }) => (showsKeys ? json(key) : "Needs the token")),
    number("Task", ({ task }) => whole(task)),
    number("Elements", ({ share }) => percent(share)),
  ];
  return html(
    "div",
    {},
    html("strong", {}, label),
    remark(skew === null ? "No recent elements." : `Skew ${skew.toFixed(1)}: its busiest task gets that many times the mean.`),
    table(columns, keys, "No key stands out."),
  );
}

addPanel({
  id: "late",
  title: "Late elements",
  hint: "Since this process started",
  before: "cause",
  refresh(body, { steps }) {
    const columns = [
      text("Step", (step) => step.label),
      number("Late, but taken", ({ figures }) => whole(figures.lateElements)),
      number("Dropped", ({ figures }) => whole(figures.droppedElements)),
    ];
    const affected = steps.filter(({ figures }) => figures.lateElements + figures.droppedElements > 0);
    show(body, html("div", { class: "scroll" }, table(columns, affected, "None.")));
  },
});
