// The top of the page: the job's state, and the sentence that says what is wrong.

import { byId } from "./dom.js";
import { time } from "./format.js";

const TONES = { HEALTHY: "good", STANDBY: "", WARMING: "warning", STARTING: "", ENDED: "", BEHIND: "warning" };
const SILENCE_MILLIS = 4000;

let answeredAt;
let hasEnded = false;

/** `cause` is the last error's message, if the token allows it. */
export function showHealth({ state, health }, cause) {
  answeredAt = Date.now();
  hasEnded = health.condition === "ENDED";
  const hasFailed = state === "FAILED";
  const badge = hasEnded || health.condition === "HEALTHY" ? state : health.condition.replace("_", " ");
  const parts = [
    health.summary,
    (hasFailed || health.condition === "FAILING") && cause,
    hasEnded && "These figures are final.",
  ];
  draw(badge, hasFailed ? "bad" : (TONES[health.condition] ?? "bad"), parts.filter(Boolean).join(" "));
  document.body.classList.toggle("old", hasEnded || health.condition === "UNKNOWN");
}

/** `refusal` is what the job has answered with, if it has answered. */
export function showSilence(refusal) {
  if (!hasEnded) {
    const age = answeredAt ? ` These figures are old: they are from ${time(answeredAt)}.` : "";
    const why = refusal ?? "The job does not answer. It may be paused, overloaded, out of reach or gone.";
    draw("NO ANSWER", "bad", why + age);
    document.body.classList.add("old");
  }
}

/** For a tab that was hidden or a computer that slept, until the next answer comes. */
export function doubtOldFigures() {
  if (answeredAt && !hasEnded && Date.now() - answeredAt > SILENCE_MILLIS && !document.body.matches(".old")) {
    draw("WAITING", "", `These figures are old: they are from ${time(answeredAt)}.`);
    document.body.classList.add("old");
  }
}

function draw(badge, tone, sentence) {
  byId("state").textContent = badge;
  byId("state").className = `badge ${tone}`;
  byId("health").className = tone;
  byId("health").hidden = sentence === "";
  // A screen reader reads the sentence whenever it is set.
  if (byId("health").textContent !== sentence) {
    byId("health").textContent = sentence;
  }
}
