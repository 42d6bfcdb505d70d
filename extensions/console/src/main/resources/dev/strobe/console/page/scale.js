// The panel that changes the job's parallelism or mode, and shows a change that is under way.

import { call, Refusal } from "./api.js";
import { token } from "./controls.js";
import { html, remark, show } from "./dom.js";
import { duration, whole } from "./format.js";
import { addPanel } from "./panel.js";

const PHASES = {
  PREPARING: "copying the state, while the job runs on",
  STOPPING: "the old tasks are committing",
  STARTING: "the new tasks are starting",
};

const parallelism = html("input", { id: "parallelism", type: "number", min: 1, max: 4096, "aria-label": "Parallelism" });
const modes = { "": "Same mode", "real-time": "Real-time", "micro-batch": "Micro-batch" };
const mode = html(
  "select",
  { id: "mode", "aria-label": "Mode" },
  ...Object.entries(modes).map(([value, label]) => html("option", { value }, label)),
);
const button = html("button", { id: "rescale", disabled: "" }, "Scale");
const [progress, notice] = [html("div", {}), html("p", { role: "status" })];

addPanel({ id: "scale", title: "Scale", hint: "While the job runs", refresh }).append(
  html("form", { submit }, parallelism, mode, button),
  progress,
  notice,
);

const describe = (settings) => `parallelism ${settings.parallelism} in ${settings.mode} mode`;

function refresh(body, { job }) {
  const obstacle = obstacleIn(job);
  parallelism.placeholder = job.parallelism;
  button.disabled = obstacle !== undefined;
  show(progress, remark(obstacle ?? summaryOf(job)));
}

function obstacleIn({ health, standby, scaling: { possible, underWay } }) {
  if (health.condition === "ENDED") {
    return "The job has ended.";
  }
  if (standby) {
    return "This process is a standby. Ask the process that runs the job.";
  }
  if (underWay) {
    return `Changing to ${describe(underWay.to)}: ${PHASES[underWay.phase]}. So far: ${duration(underWay.millis)}.`;
  }
  return possible ? undefined : "Only a streaming job with a checkpoint can be scaled.";
}

function summaryOf(job) {
  const { succeeded, failed, lastPauseMillis } = job.scaling;
  const pause = succeeded > 0 ? ` The last pause: ${duration(lastPauseMillis)}.` : "";
  return `Now at ${describe(job)}. Rescales: ${whole(succeeded)}${failed > 0 ? `, and ${whole(failed)} that failed` : ""}.${pause}`;
}

async function submit(event) {
  event.preventDefault();
  const given = Object.entries({ parallelism: parallelism.value, mode: mode.value }).filter(([, value]) => value !== "");
  notice.textContent = "Scaling…";
  try {
    const { from, to, pauseMillis } = await call("scale", given, { method: "POST", token: token() });
    notice.textContent =
      describe(from) === describe(to)
        ? `The job has ${describe(to)} already.`
        : `Changed to ${describe(to)}, with a pause of ${duration(pauseMillis)}.`;
    event.target.reset();
  } catch (error) {
    notice.textContent = error instanceof Refusal ? error.message : "The job does not answer.";
  }
}
