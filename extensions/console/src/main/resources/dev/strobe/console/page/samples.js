// Shows a few of the elements that leave the chosen transform, or one of its steps.

import { html, number, remark, show, table, text } from "./dom.js";
import { json, whole } from "./format.js";
import { askOnDemand } from "./on-demand.js";
import { addPanel } from "./panel.js";

const step = html("select", { "aria-label": "Step to sample" });

const body = addPanel({
  id: "samples",
  title: "Elements",
  hint: "The next ten that leave the chosen transform",
  wide: true,
  before: "cause",
  refresh(unused, { steps, transform }) {
    const own = steps.filter((each) => each.transform === transform && each.name !== transform);
    const choices = [{ name: transform, label: transform }, ...own];
    show(step, ...choices.map(({ name, label }) => html("option", { value: name }, label)));
  },
});

const windowOf = (window) => (window.start ? `${window.start} to\n${window.end}` : json(window));

const paneOf = ({ timing, index }) => (timing === "UNKNOWN" ? "none" : `${timing.toLowerCase().replace("_", " ")}, ${index}`);

const COLUMNS = [
  text("Value", ({ value, notes }) => html("div", {}, value === null && notes.length > 0 ? "" : json(value), ...notes.map(remark))),
  text("Timestamp", ({ timestamp }) => timestamp),
  text("Windows", ({ windows }) => windows.map(windowOf).join(",\n")),
  text("Pane", ({ pane }) => paneOf(pane)),
  number("Output", ({ output }) => whole(output)),
  number("Task", ({ task }) => whole(task)),
];

askOnDemand(body, {
  route: "sample",
  action: "Sample",
  fields: [step],
  parameters: () => ({ step: step.value }),
  draw: (samples) => html("div", { class: "scroll" }, table(COLUMNS, samples, "No element left it within five seconds.")),
});
