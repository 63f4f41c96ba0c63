"use strict";
// Chart.js, with units on every axis and tooltip.

// After Okabe and Ito's set, whose colours stay apart for colour-blind readers.
const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a",
  "#8c6d31", "#444b54", "#9bb021"];
const colour = (index) => palette[index % palette.length];
const ink = "#1f2933";
const narrowScreen = matchMedia("(max-width: 760px)");

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = "#48525e";
Chart.defaults.borderColor = "#e8ebef";
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.position = "bottom";
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 11, boxHeight: 11});

const undrawnCharts = [];

/** Chart.js measures its canvas, so it is drawn once the page is laid out. */
function chart(name, height, config) {
  const canvas = element("canvas", {role: "img", "aria-label": name});
  undrawnCharts.push([canvas, config]);
  return element("div", {class: "chart", style: `height: ${height}px`}, canvas);
}

function drawCharts() {
  for (const [canvas, config] of undrawnCharts.splice(0)) new Chart(canvas, config);
}

function linearAxis(title, format, more = {}) {
  return {type: "linear", title: {display: Boolean(title), text: title},
    ticks: {callback: (value) => format(value), maxRotation: 0, maxTicksLimit: 7,
      autoSkipPadding: 12}, ...more};
}

/** The least and the greatest positive value, moved apart by a factor. */
function logRange(values, margin = 1.5) {
  const positive = values.filter((value) => value > 0 && Number.isFinite(value));
  if (positive.length === 0) positive.push(1);
  return [positive.reduce((a, b) => Math.min(a, b)) / margin,
    positive.reduce((a, b) => Math.max(a, b)) * margin];
}

/** Ticks are the powers of `base`, and finer where that would leave fewer than three. */
function logAxis(title, format, [min, max], base = 10) {
  const ticksAt = (multiples) => {
    const ticks = [];
    for (let power = Math.floor(Math.log(min) / Math.log(base)); base ** power <= max; ++power)
      ticks.push(...multiples.map((multiple) => multiple * base ** power));
    return ticks.filter((value) => value >= min && value <= max);
  };
  const choices = base === 2 ? [[1], [1, 1.5]] : [[1], [1, 2, 5], [1, 1.2, 1.5, 2, 3, 4, 6, 8]];
  const found = choices.map(ticksAt);
  const ticks = found.find((some) => some.length >= 3) ??
      (found.at(-1).length > 0 ? found.at(-1) : [min, max]);
  return {...linearAxis(title, format), type: "logarithmic", min, max,
    ticks: {callback: (value) => format(value), maxRotation: 0, autoSkipPadding: 12},
    afterBuildTicks: (axis) => { axis.ticks = ticks.map((value) => ({value})); }};
}

/** Points are {x, y, name, tip}: a tooltip's title and lines. `unlisted` keeps a legend short. */
function scatter(name, height, datasets, scales, plugins = []) {
  const labels = {usePointStyle: true, boxWidth: 7, boxHeight: 7,
    filter: (item) => !datasets[item.datasetIndex].unlisted};
  const tooltip = {displayColors: false, filter: (item, index) => index === 0, callbacks: {
    title: ([item]) => item && shortened(item.raw.name ?? item.dataset.label, 60),
    label: (item) => item.raw.tip}};
  return chart(name, height, {type: "scatter", data: {datasets}, plugins, options: {scales,
    layout: {padding: {top: 8}},
    interaction: {mode: "nearest", intersect: false}, plugins: {legend: {labels}, tooltip}}});
}

const dots = (label, data, color, more = {}) =>
  ({label, data, borderColor: color, backgroundColor: `${color}b0`, pointRadius: 4, ...more});

const line = (label, data, color, more = {}) => ({label, data, showLine: true, borderColor: color,
  backgroundColor: color, borderWidth: 2, pointRadius: 0, pointStyle: "line", ...more});

/** Writes on a chart, in its own font. */
function writeOn(ctx, text, x, y, textAlign) {
  ctx.save();
  Object.assign(ctx, {font: `11px ${Chart.defaults.font.family}`, fillStyle: ink, textAlign,
    textBaseline: "middle"});
  ctx.fillText(text, x, y);
  ctx.restore();
}

/** Puts each bar's value at its end, since a pasted picture has no tooltips. */
const barValues = (format, stacked) => ({id: "values", afterDatasetsDraw(drawn) {
  const shown = drawn.getSortedVisibleDatasetMetas();
  for (const meta of stacked ? shown.slice(-1) : shown) {
    meta.data.forEach((bar, row) => {
      const parts = stacked ? shown : [meta];
      const value = sum(parts.map(({index}) => drawn.data.datasets[index].data[row]));
      writeOn(drawn.ctx, format(value), drawn.scales.x.getPixelForValue(value) + 5, bar.y, "left");
    });
  }
}});

/** Horizontal bars, a row for each name. `series` holds {label, data, color}. */
function bars(name, names, series, format, {stacked = false, max} = {}) {
  const datasets = series.map(({label, data, color}, index) =>
    ({label, data, backgroundColor: color ?? colour(index), maxBarThickness: 22}));
  const row = stacked || series.length === 1 ? 22 : 8 + 14 * series.length;
  const nameAt = (index) => shortened(names[index], narrowScreen.matches ? 20 : 28);
  const tooltip = {filter: (item) => item.raw > 0,
    callbacks: {label: (item) => `${item.dataset.label}: ${format(item.raw)}`}};
  return chart(name, Math.max(150, 90 + row * names.length), {
    type: "bar", data: {labels: names, datasets}, plugins: [barValues(format, stacked)],
    options: {indexAxis: "y", layout: {padding: {right: 56}},
      interaction: {mode: "index", axis: "y", intersect: false},
      scales: {x: linearAxis("", (value) => format(value).replace(".0%", "%"), {stacked, max}),
        y: {stacked, grid: {display: false}, ticks: {autoSkip: false, callback: nameAt}}},
      plugins: {legend: {display: stacked || series.length > 1}, tooltip}}});
}

/** The `most` heaviest items, each in a list of its own, and then the rest in one list. */
function heaviest(items, weightOf, most) {
  const sorted = [...items].sort((a, b) => weightOf(b) - weightOf(a));
  const own = sorted.length > most + 1 ? most : sorted.length;
  return [...sorted.slice(0, own).map((item) => [item]), sorted.slice(own)]
      .filter((group) => group.length > 0);
}

const groupName = (ops) => ops.length === 1 ? ops[0].name : `${ops.length} other ops`;
