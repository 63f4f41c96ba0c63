"use strict";
// Numbers with their units, to three digits.

function plain(value) {
  return Number(value.toPrecision(Math.abs(value) >= 1000 ? 15 : 3))
      .toLocaleString("en-US", {maximumFractionDigits: Math.abs(value) >= 1000 ? 0 : 12});
}

/** A formatter that picks an SI prefix; `scale` takes a value to the unit itself. */
function si(unit, scale = 1, most = 6) {
  const prefixes = ["f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"];
  return (given) => {
    const value = Number((given * scale).toPrecision(3));
    const least = /^(B|FLOP)/.test(unit) ? 0 : -5;
    const wanted = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(value)) / 3 + 1e-9);
    const step = Math.max(least, Math.min(most, wanted));
    return `${plain(value / 1000 ** step)} ${prefixes[step + 5]}${unit}`.trim();
  };
}

const units = {
  text: String,
  plain,
  count: (value) => Math.round(value).toLocaleString("en-US"),
  large: si(""),
  seconds: si("s", 1, 0),
  microseconds: si("s", 1e-6, 0),
  bytes: si("B"),
  byteRate: si("B/s"),
  flopRate: si("FLOP/s", 1e12),
  joules: si("J"),
  watts: si("W"),
  area: (value) => `${plain(value)} mm²`,
  times: (value) => `${plain(value)}×`,
  share: (value) => value > 0 && value < 0.0005 ? "<0.1%" : `${(100 * value).toFixed(1)}%`,
  percent: (value) => `${value.toFixed(1)}%`,
  signedPercent: (value) => `${value > 0 ? "+" : ""}${plain(Number(value.toFixed(1)))}%`,
  capacity(value) {
    const step = Math.max(0, Math.min(4, Math.floor(Math.log2(value) / 10)));
    return `${plain(value / 1024 ** step)} ${["B", "KiB", "MiB", "GiB", "TiB"][step]}`;
  },
};

/** Cuts the middle, since names in a graph tend to differ at their ends. */
function shortened(name, most) {
  const letters = [...name];
  if (letters.length <= most) return name;
  const head = Math.floor(most / 2);
  return `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - most).join("")}`;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const isGiven = (value) => value !== null && value !== undefined;

/** The items in lists of the same key, in the order of first appearance. */
function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** The formatter of a crossover's axis. */
function axisFormat({unit}) {
  if (unit === "B") return units.capacity;
  if (unit === "MHz") return si("Hz", 1e6);
  if (unit === "MB/s") return si("B/s", 1e6);
  if (unit === "ns") return si("s", 1e-9);
  return unit ? (value) => `${plain(value)} ${unit}` : units.plain;
}

/** What a crossover compares. */
const metricSummary = ({metric_meaning: meaning, served}) =>
  `Compared by ${meaning}${served ? ", in a serving system" : ""}.`;
