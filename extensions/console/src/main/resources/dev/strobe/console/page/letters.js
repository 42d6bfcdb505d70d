// The panel of dead letters: their numbers for anyone, and their contents and actions with the token.

import { call, Refusal } from "./api.js";
import { token } from "./controls.js";
import { html, number, remark, show, table, text } from "./dom.js";
import { describeCall } from "./failed-call.js";
import { whole } from "./format.js";
import { addPanel } from "./panel.js";

const QUESTIONS = {
  "feed-back": (which) => `Feed ${which} back? The job makes each call again, with the code that it runs now.`,
  discard: (which) => `Discard ${which} for good?`,
};

const [counts, notice, list] = [html("div", {}), html("p", { role: "status" }), html("div", {})];

// Listing reads the checkpoint, so it is repeated only when its answer may differ.
let listedFor;

addPanel({ id: "letters", title: "Dead letters", wide: true, style: "./letters.css", refresh }).append(counts, notice, list);

async function refresh(body, { job }) {
  const rows = job.transforms.filter((transform) => transform.deadLetters > 0);
  const columns = [text("Transform", (row) => row.name), number("Letters", (row) => whole(row.deadLetters))];
  const removed = job.deadLetters - rows.reduce((sum, row) => sum + row.deadLetters, 0);
  if (removed > 0) {
    rows.push({ name: "Transforms that the job no longer has", deadLetters: removed });
  }
  show(counts, table(columns, rows, "None."));
  if (rows.length === 0 || token() === "") {
    listedFor = undefined;
    show(list, ...(rows.length === 0 ? [] : [remark("Their contents need the token.")]));
    return;
  }
  const now = JSON.stringify([token(), job.deadLetters, Math.floor(Date.now() / 15000)]);
  if (listedFor !== now) {
    listedFor = now;
    try {
      show(list, ...draw(await call("dead-letters", {}, { token: token() })));
    } catch (error) {
      show(list, remark(messageOf(error)));
    }
  }
}

function draw({ total, letters, remarks }) {
  const more = total > letters.length ? `These are the oldest ${whole(letters.length)} of ${whole(total)}.` : "";
  return [
    actions("all letters", { all: true }, " all"),
    ...letters.map((letter) =>
      html(
        "details",
        { "aria-label": `Letter ${letter.id}` },
        html("summary", {}, `${letter.id} ${letter.transform}: ${letter.exception.replace(/.*\./, "")}`),
        describeCall(letter, { Message: letter.message, Status: `${letter.status} ${letter.note}` }),
        actions(`letter ${letter.id}`, { id: letter.id }, ""),
      ),
    ),
    remark([more, ...remarks].join(" ")),
  ];
}

function actions(which, choice, suffix) {
  const button = (action, label) =>
    html("button", { type: "button", class: action, click: () => act(action, which, choice) }, label + suffix);
  return html("p", { class: "letter-actions" }, button("feed-back", "Feed back"), button("discard", "Discard"));
}

async function act(action, which, choice) {
  if (!confirm(QUESTIONS[action](which))) {
    return;
  }
  try {
    const { letters } = await call(`dead-letters/${action}`, choice, { method: "POST", token: token() });
    notice.textContent = `${action === "discard" ? "Discarded" : "Feeding back"} ${whole(letters)} letter(s).`;
  } catch (error) {
    notice.textContent = messageOf(error);
  }
  // A letter that fails again leaves the numbers as they were, so list once more after a while.
  listedFor = undefined;
  setTimeout(() => (listedFor = undefined), 2000);
}

const messageOf = (error) => (error instanceof Refusal ? error.message : "The job does not answer.");
