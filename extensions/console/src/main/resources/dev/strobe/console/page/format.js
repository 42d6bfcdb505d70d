// Formats numbers and times for display. An unknown value is shown as a dash.

const UNKNOWN = "–";
const END_OF_TIME = 9.2e15;

const known = (format) => (value) => (value === null || value === undefined ? UNKNOWN : format(value));

const short = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

function scaled(value, units) {
  const [size, unit] = units.findLast(([least]) => value >= least) ?? units[0];
  return short(value / size) + unit;
}

export const whole = known((value) => value.toLocaleString("en"));

export const rate = known((value) => scaled(value, [[1, "/s"], [1e3, "k/s"], [1e6, "M/s"]]));

export const bytes = known((value) =>
  scaled(value, [[1, " B"], [1e3, " kB"], [1e6, " MB"], [1e9, " GB"], [1e12, " TB"]]),
);

export const duration = known((millis) =>
  scaled(millis, [[1, " ms"], [1e3, " s"], [6e4, " min"], [3.6e6, " h"], [8.64e7, " d"]]),
);

export const percent = known((share) => `${Math.round(100 * share)}%`);

/** In UTC, like watermarks and windows. */
export const time = known((instant) => `${new Date(instant).toISOString().slice(11, 19)} UTC`);

export function lag({ watermark, watermarkLagMillis }) {
  if (watermark !== null && Math.abs(watermark) > END_OF_TIME) {
    return watermark > 0 ? "finished" : "none yet";
  }
  return duration(watermarkLagMillis);
}

export const json = (value) => (typeof value === "string" ? value : JSON.stringify(value));
