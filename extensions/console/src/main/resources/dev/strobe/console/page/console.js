// Asks the job for its status once a second, and shows it.

import { call, Refusal, WHERE_THE_TOKEN_IS } from "./api.js";
import { drawChart } from "./charts.js";
import { announce, installControls, token } from "./controls.js";
import { byId, html, link, number, remark, show, table, text } from "./dom.js";
import { bytes, duration, json, lag, percent, rate, time, whole } from "./format.js";
import { drawGraph } from "./graph.js";
import { doubtOldFigures, showHealth, showSilence } from "./health.js";
import { describeCall } from "./failed-call.js";
import { refreshPanels } from "./panel.js";
import "./panels.js";

const PERIOD_MILLIS = 1000;
const ANSWER_MILLIS = 3000;
const DETAILS_MILLIS = 10_000;
const ROUTES = ["steps", "history", "commits", "metrics"];

let chosenTransform;
let chosenStep;
let latestJob;
let lastError;
let detailsDueAt = 0;

/** The top of the page never waits for the rest, so that it cannot stay green by mistake. */
async function refresh() {
  try {
    latestJob = await call("job", { watch: true }, { signal: AbortSignal.timeout(ANSWER_MILLIS) });
  } catch (error) {
    showSilence(error instanceof Refusal ? error.message : undefined);
    enableControls(false);
    return;
  }
  if (!latestJob.transforms.some(({ name }) => name === chosenTransform)) {
    chosenTransform = (latestJob.transforms.findLast((each) => each.hasKeyedState) ?? latestJob.transforms.at(-1))?.name;
    chosenStep = undefined;
  }
  showHealth(latestJob, lastError);
  showOverview(latestJob);
  if (Date.now() >= detailsDueAt) {
    detailsDueAt = Date.now() + DETAILS_MILLIS;
    refreshDetails(latestJob)
      .catch((error) => console.warn("A part of the page is not up to date", error))
      .finally(() => (detailsDueAt = 0));
  }
}

async function refreshDetails(job) {
  const [steps, history, commits, metrics] = await Promise.all(ROUTES.map((route) => call(route)));
  showCharts(history);
  showSteps(steps.filter((step) => step.transform === chosenTransform));
  showCommits(commits);
  showMetrics(metrics);
  const errors = await showGuarded("errors", drawErrors, `Restarts: ${whole(job.restarts)}. Their errors need the token.`);
  lastError = errors?.[0]?.message;
  await showGuarded("options", drawOptions, "Options need the token.");
  if (job.health.condition === "ENDED") {
    show(byId("cause"), remark("The job has ended."));
    show(byId("chain"));
    announce("");
  } else if (job.standby) {
    show(byId("cause"), remark("A standby has no watermarks. Ask the process that runs the job."));
    show(byId("chain"));
  } else {
    showChain((await call("watermark", { step: chosenStep ?? chosenTransform }, { token: token() })).chain);
  }
  await refreshPanels({ job, steps, transform: chosenTransform, choose });
}

function choose(transform, step) {
  [chosenTransform, chosenStep] = [transform, step];
  if ([...byId("owner").options].some((option) => option.value === transform)) {
    byId("owner").value = transform;
  }
  detailsDueAt = 0;
  refresh();
}

/** A savepoint is a copy of the checkpoint, so a standby can make one too. */
function enableControls(isLive, isStandby = false) {
  for (const button of document.querySelectorAll(".controls button")) {
    const needsOwner = isStandby && button.id !== "savepoint";
    button.disabled = !isLive || needsOwner;
    button.title = needsOwner ? "This process is a standby. Ask the process that runs the job." : "";
  }
}

function showOverview(job) {
  document.title = `${job.name} · Strobe`;
  byId("name").textContent = job.name;
  byId("facts").textContent = [
    job.mode,
    job.onCluster ? "on Spark" : "embedded",
    `parallelism ${job.parallelism}`,
    `epoch ${whole(job.epoch)}`,
  ].join(" · ");
  enableControls(job.health.condition !== "ENDED", job.role === "STANDBY");
  const totals = job.standby ? totalsOfStandby(job) : totalsOfOwner(job);
  show(
    byId("totals"),
    ...Object.entries(totals).map(([title, value]) => html("div", {}, html("dt", {}, title), html("dd", {}, value))),
  );
  drawGraph(byId("graph"), job.transforms, chosenTransform, choose);
  const owners = job.transforms.filter((each) => each.hasKeyedState);
  show(byId("owner"), ...owners.map(({ name }) => html("option", { value: name }, name)));
}

function totalsOfOwner(job) {
  return {
    Reading: rate(job.figures.elementsPerSecond),
    "Watermark lag": lag(job.figures),
    Backlog: bytes(job.figures.backlogBytes),
    "Committed state": bytes(job.figures.stateBytes || null),
    "Last commit": time(job.lastCommitAt),
    Restarts: whole(job.restarts),
  };
}

function totalsOfStandby({ standby, figures }) {
  return {
    Role: "Standby",
    "Commits behind": whole(standby.lagCommits),
    Lag: duration(standby.lagMillis),
    "Committed state": bytes(figures.stateBytes || null),
  };
}

function showCharts(history) {
  drawChart(byId("throughput"), history, rate, [{ title: "Elements read", field: "elementsPerSecond" }]);
  drawChart(byId("latency"), history, duration, [
    { title: "Through the job", field: "latencyMillis" },
    { title: "Until committed", field: "commitLatencyMillis" },
  ]);
  drawChart(byId("epochs"), history, duration, [
    { title: "Length", field: "epochMillis" },
    { title: "Writing a commit", field: "commitMillis" },
  ]);
}

function showSteps(steps) {
  byId("chosen").textContent = chosenTransform;
  const columns = [
    text("Step", (step) => link(step.label, () => choose(step.transform, step.name))),
    text("How", (step) => step.method),
    number("Stage", (step) => whole(step.stage)),
    number("Tasks", (step) => whole(step.tasks)),
    number("Rate", ({ figures }) => rate(figures.elementsPerSecond)),
    number("Time", ({ figures }) => percent(figures.timeShare)),
    number("Back-pressure", ({ figures }) => percent(figures.backPressure)),
    number("State", ({ figures }) => bytes(figures.stateBytes || null)),
    number("Heap", ({ figures }) => bytes(figures.heapBytes || null)),
    number("Watermark lag", ({ figures }) => lag(figures)),
  ];
  show(byId("steps"), table(columns, steps, "None."));
}

function showChain(chain) {
  // A chain may be long, and its end is the answer.
  const cause = chain.at(-1);
  const figures = `Watermark lag: ${duration(cause.lagMillis)}. Backlog: ${bytes(cause.backlogBytes)}.`;
  show(byId("cause"), html("strong", {}, cause.label), html("div", {}, cause.reason), remark(figures));
  show(
    byId("chain"),
    ...chain.map(({ label, watermark, reason }, index) =>
      html(
        "li",
        {},
        label,
        html("span", { class: "quiet" }, ` at ${watermark}`),
        // The next item says what this one waits for.
        html("div", {}, index < chain.length - 1 ? reason.replace(/^It waits for ".*?"\.( |$)/s, "") : ""),
      ),
    ),
  );
}

function showCommits(commits) {
  const columns = [
    text("Time", (commit) => time(commit.at)),
    number("Epoch", (commit) => whole(commit.epoch)),
    number("Written in", (commit) => duration(commit.writingMillis)),
  ];
  show(byId("commits"), table(columns, commits, "None yet."));
}

/** The route and the part of the page that shows it have the same name. Returns the route's answer. */
async function showGuarded(route, draw, withoutToken) {
  if (token() === "") {
    show(byId(route), remark(`${withoutToken} ${WHERE_THE_TOKEN_IS}`));
    return undefined;
  }
  try {
    const answer = await call(route, {}, { token: token() });
    show(byId(route), ...draw(answer));
    return answer;
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    show(byId(route), remark(error.message));
    return undefined;
  }
}

function drawErrors(errors) {
  const details = errors.map(({ at, restarted, message, trace, call: failed }) =>
    html(
      "details",
      {},
      html("summary", { class: "bad" }, `${time(at)} ${restarted ? "Restarted" : "Failed"}. ${message}`),
      ...(failed ? [describeCall(failed)] : []),
      html("pre", {}, trace),
    ),
  );
  return details.length > 0 ? details : [remark("None.")];
}

function showMetrics(metrics) {
  const ofMetric = [
    text("Transform", (metric) => metric.transform),
    text("Metric", (metric) => `${metric.namespace}: ${metric.name}`),
    text("Kind", (metric) => metric.kind),
    number("Value", (metric) => whole(metric.value)),
  ];
  show(byId("metrics"), table(ofMetric, metrics, "None yet."));
}

function drawOptions(options) {
  const ofOption = [text("Option", ([name]) => name), text("Value", ([, value]) => json(value))];
  return [table(ofOption, Object.entries(options), "None.")];
}

async function keepRefreshing() {
  doubtOldFigures();
  if (!document.hidden) {
    await refresh();
  }
  setTimeout(keepRefreshing, PERIOD_MILLIS);
}

installControls();
document.addEventListener("visibilitychange", doubtOldFigures);
keepRefreshing();
