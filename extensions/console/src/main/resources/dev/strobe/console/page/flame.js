// Draws a flame graph of the job's own code, with callers above what they call.

import { html, remark } from "./dom.js";
import { percent, whole } from "./format.js";
import { askOnDemand } from "./on-demand.js";
import { addPanel } from "./panel.js";

const LEAST_SHARE = 0.003;

const seconds = html(
  "select",
  { "aria-label": "Seconds to record" },
  ...[3, 10, 30].map((value) => html("option", { value }, `${value} seconds`)),
);

askOnDemand(addPanel({ id: "flame", title: "Flame graph", hint: "Choose a frame to zoom", wide: true, before: "cause" }), {
  route: "flame",
  action: "Record",
  fields: [seconds],
  parameters: () => ({ seconds: seconds.value }),
  draw(stacks) {
    if (stacks.length === 0) {
      return remark("No task was busy in a step.");
    }
    const graph = html("div", { class: "flames" });
    zoom(graph, treeOf(stacks));
    return graph;
  },
});

function treeOf(stacks) {
  const newNode = (name, parent, depth) => ({ name, parent, depth, samples: 0, children: new Map() });
  const root = newNode("All", undefined, 0);
  for (const { transform, frames, samples } of stacks) {
    let node = root;
    root.samples += samples;
    for (const name of [transform, ...frames]) {
      if (!node.children.has(name)) {
        node.children.set(name, newNode(name, node, node.depth + 1));
      }
      node = node.children.get(name);
      node.samples += samples;
    }
  }
  return root;
}

/** Gives the node the full width, below its callers. */
function zoom(graph, focus) {
  const callers = [];
  for (let node = focus.parent; node; node = node.parent) {
    callers.unshift(node);
  }
  const total = (callers[0] ?? focus).samples;
  function frame(node) {
    const isMethod = node.depth > 1 && !node.name.startsWith("[");
    const kind = isMethod ? "method" : node.depth === 1 ? "transform" : "engine";
    const title = `${node.name}: ${whole(node.samples)} samples, ${percent(node.samples / total)}`;
    const label = isMethod ? node.name.split(".").slice(-2).join(".") : node.name;
    return html("button", { type: "button", class: kind, title, click: () => zoom(graph, node) }, label);
  }
  function branch(node, share) {
    const called = [...node.children.values()]
      .filter((child) => child.samples / focus.samples >= LEAST_SHARE)
      .sort((a, b) => b.samples - a.samples)
      .map((child) => branch(child, child.samples / node.samples));
    const element = html("div", {}, frame(node), html("div", { class: "called" }, ...called));
    element.style.width = `${100 * share}%`;
    return element;
  }
  graph.replaceChildren(...callers.map(frame), branch(focus, 1));
  graph.querySelectorAll("button")[callers.length].focus({ preventScroll: true });
}
