// Line charts over the job's recent history.

import { html, show, svg } from "./dom.js";
import { duration } from "./format.js";

const HEIGHT = 130;
const LEFT = 58;
const TOP = 8;
const BOTTOM = HEIGHT - 20;
const SHORTEST_SPAN_MILLIS = 30_000;
const SPIKE_POINTS = 3;

/** Each series has a title, and the field of the points that it shows. */
export function drawChart(parent, points, format, series) {
  const width = parent.clientWidth;
  const end = points.at(-1)?.at ?? 0;
  const span = Math.max(SHORTEST_SPAN_MILLIS, end - (points[0]?.at ?? 0));
  const lines = series.map(({ field }) =>
    points.filter((point) => point[field] !== null).map((point) => [point.at, point[field]]),
  );
  const top = roundUp(Math.max(1, ...lines.map(usualTop)));
  const x = (at) => width - 2 - ((end - at) / span) * (width - 2 - LEFT);
  const y = (value) => BOTTOM - Math.min(1, value / top) * (BOTTOM - TOP);

  const grid = [0, top / 2, top].flatMap((value) => [
    svg("line", { class: "grid", x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { class: "axis", x: LEFT - 6, y: y(value) + 4 }, format(value)),
  ]);
  const paths = lines.map((line, index) =>
    svg("polyline", {
      class: `series series-${index}`,
      points: line.map(([at, value]) => `${x(at)},${y(value)}`).join(" "),
    }),
  );
  const legend = series.map(({ title }, index) => {
    const peak = Math.max(...lines[index].map(([, value]) => value));
    const cutOff = peak > top ? ` (peak ${format(peak)})` : "";
    return html("span", { class: `series-${index}` }, `${title}: ${format(lines[index].at(-1)?.[1])}${cutOff}`);
  });
  show(
    parent,
    svg(
      "svg",
      { width, height: HEIGHT, "aria-hidden": true },
      ...grid,
      ...paths,
      svg("text", { x: LEFT, y: HEIGHT - 4 }, `${duration(span)} ago`),
      svg("text", { class: "now", x: width, y: HEIGHT - 4 }, "now"),
    ),
    html("div", { class: "legend" }, ...legend),
  );
}

/** Leaves out a short spike, such as that of a start, unless it is happening now. */
function usualTop(line) {
  const values = line.map(([, value]) => value);
  const sorted = values.toSorted((one, other) => other - one);
  const usual = sorted[Math.max(SPIKE_POINTS, Math.floor(values.length / 10))];
  return Math.max(values.at(-1) ?? 0, usual ? Math.min(sorted[0], 2 * usual) : (sorted[0] ?? 0));
}

function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 4, 6, 10].find((factor) => factor * power >= value) * power;
}
