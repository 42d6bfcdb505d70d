// Shows where the time of each stage goes, and how busy its tasks are.

import { call } from "./api.js";
import { html, link, remark, show, svg } from "./dom.js";
import { percent } from "./format.js";
import { addPanel } from "./panel.js";

const LEAST_SHARE = 0.005;
const MOST_TASKS = 16;

addPanel({
  id: "time",
  title: "Time by transform",
  hint: "Shares of each stage's time, in the last few seconds",
  wide: true,
  before: "cause",
  style: "./inside.css",
  async refresh(body, { choose }) {
    const stages = await call("time");
    show(body, ...(stages.length > 0 ? stages.map((stage) => drawStage(stage, choose)) : [remark("No task is running.")]));
  },
});

function drawStage({ stage, shares, tasks }, choose) {
  const rows = shares
    .filter(({ share }) => share >= LEAST_SHARE)
    .map(({ kind, transform, label, share }) =>
      html(
        "div",
        { class: `share ${kind}` },
        html("span", {}, transform === null ? label : link(label, () => choose(transform))),
        svg("svg", { "aria-hidden": "true" }, svg("rect", { width: `${100 * share}%`, height: "100%" })),
        html("span", { class: "number" }, percent(share)),
      ),
    );
  const busiest = tasks.toSorted((a, b) => b.busy - a.busy).slice(0, MOST_TASKS);
  const loads = busiest.map(({ task, busy }) => `task ${task} ${percent(busy)}`).join(", ");
  const more = tasks.length > MOST_TASKS ? `, and ${tasks.length - MOST_TASKS} more` : "";
  return html("div", {}, html("strong", {}, `Stage ${stage}`), remark(`Busy: ${loads}${more}`), ...rows);
}
