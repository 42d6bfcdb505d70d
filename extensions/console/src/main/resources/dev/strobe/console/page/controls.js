// The controls that read state or act on the job. All of them need the token.

import { call, Refusal, Unauthorized } from "./api.js";
import { byId, link, number, remark, show, table, text } from "./dom.js";
import { bytes, json, whole } from "./format.js";

const QUESTIONS = {
  drain: "Drain the job? It fires all its windows and timers, and cannot be resumed afterwards.",
  stop: "Stop the job? It can resume from its checkpoint, if it has one.",
};

const PROGRESS = {
  drain: "Draining: the job fires its windows and timers, and commits.",
  stop: "Stopping: the job finishes what it has read, and commits.",
};

let reporting;

export function announce(message) {
  byId("notice").textContent = message;
  byId("notice").hidden = message === "";
}

export function installControls() {
  for (const [action, question] of Object.entries(QUESTIONS)) {
    byId(action).addEventListener("click", async () => {
      if (confirm(question)) {
        await endJob(action);
      }
    });
  }
  byId("token").addEventListener("input", () => announce(""));
  byId("savepoint").addEventListener("click", saveToFolder);
  byId("largest").addEventListener("click", listLargestKeys);
  byId("lookup").addEventListener("submit", (event) => {
    event.preventDefault();
    lookUp(byId("key").value);
  });
}

const post = (route, parameters) => call(route, parameters, { method: "POST", token: token() });

export const token = () => byId("token").value.trim();

async function attempt(say, work) {
  try {
    await work();
  } catch (error) {
    say(error instanceof Refusal ? error.message : "The job does not answer.");
    if (error instanceof Unauthorized) {
      byId("token").select();
    }
  }
}

async function endJob(action) {
  const began = Date.now();
  const report = () => announce(`${PROGRESS[action]} So far: ${Math.round((Date.now() - began) / 1000)} s.`);
  // A stop may overtake a drain.
  clearInterval(reporting);
  const own = (reporting = setInterval(report, 1000));
  report();
  await attempt(announce, async () => {
    const { state } = await post(action, { wait: true }).finally(() => clearInterval(own));
    announce(`The job has ended as ${state}.`);
  });
}

async function saveToFolder() {
  const folder = prompt("A new or empty folder or URI, as the job's process sees it:")?.trim();
  if (folder) {
    announce("Copying the last commit…");
    await attempt(announce, async () => {
      const made = await post("savepoint", { folder });
      announce(`Saved epoch ${made.epoch}, with ${bytes(made.bytes)} of state, in ${made.savepoint}`);
    });
  }
}

async function readState(route, parameters, render) {
  const say = (message) => show(byId("entries"), remark(message));
  say("Reading…");
  await attempt(say, async () => {
    const found = await call(route, { transform: byId("owner").value, ...parameters }, { token: token() });
    const remarks = [`Epoch ${found.epoch}.`, found.truncated ? "There are more entries." : "", ...found.remarks];
    show(byId("entries"), render(found), remark(remarks.join(" ")));
  });
}

function lookUp(key) {
  byId("key").value = key;
  const columns = [
    text("State", (entry) => entry.state),
    text("Kind", (entry) => entry.kind),
    text("Window", (entry) => json(entry.window)),
    text("Value", (entry) => json(entry.value)),
  ];
  return readState("state", { key }, (found) => table(columns, found.entries, "This key has no state."));
}

function listLargestKeys() {
  // A key belongs to the transform that it was listed for, whichever is chosen by now.
  const owner = byId("owner").value;
  const open = (key) => {
    byId("owner").value = owner;
    return lookUp(key);
  };
  const columns = [
    text("Key", ({ key, keyText }) => link(key === null ? "null" : keyText, () => open(keyText))),
    number("Values", (size) => whole(size.values)),
    number("Size", (size) => bytes(size.bytes)),
  ];
  return readState("state/largest", {}, (found) => table(columns, found.keys, "No key has state."));
}
