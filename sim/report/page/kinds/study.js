"use strict";
// The page of `crossover` and `dispatch`.

defineMetrics({
  variant: ["Variant", units.text],
  speedup: ["Speed-up", units.times, "How many times as good as the baseline the variant is."],
  baseline_value: ["Baseline's", units.plain, "The metric of the baseline at the same value."],
  obstacle: ["Cannot win", units.text, "What keeps the variant from winning at this value."],
  baseline_obstacle: ["Baseline cannot", units.text, "What keeps the baseline from winning."],
  best: ["Best", units.text, "The best of all variants, the baseline among them. A lead of " +
    "under 3% starts no new range."],
  range: ["Range", units.text],
  ties_with: ["Ties with", units.text, "What is within the errors of it all through the range."],
  border: ["Border", units.text, "Where it ties with the best of the range before, given the " +
    "sampler's error and the machine's measured one."],
  measured_speedup: ["Measured", units.times, "The speed-up that real runs gave."],
  limit: ["Limit", units.text, "What bounds the variant at this value."],
  baseline_limit: ["Baseline's limit", units.text, "What bounds the baseline at this value."],
  verdict: ["Verdict", units.text,
    "A speed-up within 3% of 1, or within the config's median calibration error, is a tie. " +
    "That is the grey band. So is one within the sampler's error."],
  wins: ["Wins", units.text, "Where the variant is faster by more than a tie. The thick bars " +
    "under the curves show these ranges, and the pale ones the ties."],
  ties: ["Ties", units.text, "Where neither is faster by more than the model's error."],
  losses: ["Loses", units.text, "Where the baseline is faster by more than a tie."],
  crossing: ["Crossing", units.text, "The first or last winning value, found to within 6%."],
  interval: ["Interval", units.text, "Where the crossing lies four times in five, given the " +
    "errors of the calibration; drawn as a black whisker. An uncalibrated machine has none."],
  confidence: ["Confidence", units.share, "The chance that there is a crossing at all."],
  mean_regret: ["Mean regret", units.share, "The measured time that is lost by following " +
    "xsim's choice, as a share of the better choice's."],
});

const rangeText = (format, [from, to]) =>
  from === to ? format(from) : `${format(from)} to ${format(to)}`;

/** Shades the speed-ups that count as a tie, and rules the line at 1. */
const tieBand = (tie) => ({id: "tie", beforeDatasetsDraw({ctx, chartArea, scales: {y}}) {
  const [top, one, bottom] = [1 + tie, 1, 1 - tie].map((value) => y.getPixelForValue(value));
  ctx.save();
  ctx.fillStyle = "#7b879430";
  ctx.fillRect(chartArea.left, top, chartArea.width, bottom - top);
  ctx.fillStyle = "#7b8794";
  ctx.fillRect(chartArea.left, one - 0.5, chartArea.width, 1);
  ctx.restore();
}});

/** One row under the curves: where a curve wins and ties, and its crossings' intervals. */
function rangeRow({name, curve, color}, y, format) {
  const mark = (what, range, shade, style) => line(`${name} ${what}`,
      range.map((x) => ({x, y, tip: [rangeText(format, range)]})), shade,
      {yAxisID: "ranges", unlisted: true, borderWidth: 10, pointStyle: "rect",
        pointRadius: range[0] === range[1] ? 6 : 0, pointBorderWidth: 0, order: 1, ...style});
  return [...curve.wins.map((range) => mark("wins", range, color)),
    ...curve.ties.map((range) => mark("ties", range, `${color}40`)),
    ...curve.crossings.filter(({low, high}) => isGiven(low) && isGiven(high)).map(({low, high}) =>
      mark("likely crosses", [low, high], ink, {borderWidth: 1.5, pointStyle: "line", rotation: 90,
        pointRadius: 7, pointBorderWidth: 1.5, order: 0}))];
}

/** A side that does not fit has a time only as if it did, which is not drawn. */
const isFair = (point) => !point.obstacle && !point.baseline_obstacle;

function speedupChart(title, variants, axis) {
  const format = axisFormat(axis);
  const pointsOf = (name, points) => points.filter(isFair).map((point) => ({x: point.at,
    y: point.speedup, name: `${name} at ${axis.name} = ${format(point.at)}`,
    tip: tipLines(point,
        ["speedup", "value", "baseline_value", "arithmetic_intensity", "limit"])}));
  const curves = [];
  const rows = [];
  variants.forEach((variant, index) => {
    const {name, measured} = variant;
    const color = colour(index);
    curves.push(line(name, pointsOf(name, variant.points), color,
        {pointRadius: 2, pointStyle: "circle"}));
    rows.push({name, curve: variant, color});
    if (!measured?.speedups.length) return;
    const label = `${name} measured`;
    curves.push(dots(label, pointsOf(label, measured.speedups), color,
        {pointStyle: "rectRot", pointRadius: 5.5, backgroundColor: "#ffffff", borderWidth: 1.5}));
    rows.push({name: label, tick: "measured", curve: measured, color});
  });
  const tie = Math.max(...variants.map((variant) => variant.tie));
  const speedups = [1 + tie, 1 - tie, ...curves.flatMap(({data}) => data.map(({y}) => y))];
  // An axis may start at 0, which a logarithmic scale lacks.
  const values = [axis.from, axis.to, ...curves.flatMap(({data}) => data.map(({x}) => x))];
  const [curvesHeight, rowsHeight] = [290, 22 * (rows.length + 1)];
  const nameAt = (index) =>
    shortened(rows[index].tick ?? rows[index].name, narrowScreen.matches ? 10 : 26);
  return scatter(title, curvesHeight + rowsHeight + 90,
      [...curves.map((curve) => ({...curve, yAxisID: "y"})),
        ...rows.flatMap((row, index) => rangeRow(row, index, format))], {
        x: logAxis(axis.name, format, logRange(values, 1.04),
            axis.unit && axis.unit !== "B" ? 10 : 2),
        ranges: {type: "linear", axis: "y", position: "left", stack: "rows", reverse: true,
          stackWeight: rowsHeight, min: -1.2, max: rows.length - 0.3, grid: {display: false},
          ticks: {autoSkip: false, callback: nameAt},
          afterBuildTicks: (scale) => { scale.ticks = rows.map((row, value) => ({value})); }},
        y: {...logAxis(metricOf("speedup").label, units.times, logRange(speedups, 1.2)), stack: "rows",
          stackWeight: curvesHeight}}, [tieBand(tie)]);
}

function contestCard(variants, {workload, axis}) {
  const format = axisFormat(axis);
  const [{op, machine, baseline, question}] = variants;
  const place = question === "device" ? "" : ` on ${machine}`;
  const title =
      `${op ?? workload}${place}: ${metricOf("speedup").label.toLowerCase()} over ${baseline}`;
  const runnable = variants.filter((variant) => variant.points.length > 0);
  const listed = (items, textOf) => items.map(textOf).join("; ") || null;
  const ranges = (key) =>
    ({key, of: (variant) => listed(variant[key], (range) => rangeText(format, range))});
  const crossingText = ({direction, at, arithmetic_intensity: intensity}) =>
    `${direction} at ${format(at)}` +
        (intensity > 0 ? ` (${valueText("arithmetic_intensity", intensity)})` : "");
  const intervals = (variant) => variant.crossings.filter(({low}) => isGiven(low));
  const points = runnable.flatMap(({name, points}) =>
    points.map((point) => ({...point, variant: name})));
  const unmeasured = variants.filter(({measured}) => measured?.speedups.length === 0)
      .map(({name, measured}) => `${name} was not measured: ${measured.reason ?? "no row fits"}`);
  return card(title, {defines: ["speedup", "verdict", "wins", "interval", "measured_speedup"]},
      remarks([...variants.map((variant) => variant.sentence), ...unmeasured]),
      runnable.length > 0 && [
        speedupChart(title, runnable, axis),
        element("p", {class: "note"}, "The grey band is a tie. Under the curves, a solid bar " +
            "wins, a pale one ties, and a whisker is a crossing's interval."),
        table(runnable, [{key: "variant", of: (variant) => variant.name},
          ranges("wins"), ranges("ties"), ranges("losses"),
          {key: "crossing", of: ({crossings}) => listed(crossings, crossingText)},
          {key: "interval", of: (variant) => listed(intervals(variant),
              ({low, high}) => rangeText(format, [Math.round(low), Math.round(high)]))},
          {key: "confidence", format: String,
            of: (variant) => listed(intervals(variant), (one) => units.share(one.confidence))},
          {key: "mean_regret",
            of: ({measured}) => measured?.points ? measured.mean_regret : null}]),
        element("details", {}, element("summary", {}, `All ${points.length} points`),
            table(points, ["variant", {key: "at", label: axis.name, format}, "speedup",
              "measured_speedup", "verdict", "value", "baseline_value", "arithmetic_intensity",
              "limit", "baseline_limit", "obstacle", "baseline_obstacle"]))]);
}

/** The ranges side by side on a logarithmic scale, in the colours of the first chart. */
function bestStrip({best, variants, axis}) {
  const [{baseline, machine}] = variants;
  const drawn = variants.filter((one) => one.machine === machine && one.points.length > 0);
  const colourOf = (name) => {
    const index = drawn.findIndex((one) => [one.name, `${one.name} on ${machine}`].includes(name));
    if (name === null || name === baseline) return "#7b8794";
    return colour(index < 0 ? drawn.length + best.findIndex((one) => one.name === name) : index);
  };
  return element("div", {class: "strip"}, best.map(({from, to, name}) => {
    const range = rangeText(axisFormat(axis), [from, to]);
    const width = 100 * Math.log((to + 1) / Math.max(from, 0.5));
    return element("div",
        {title: `${name ?? "none"}: ${range}`, style: `flex: ${width}; --tint: ${colourOf(name)}`},
        element("b", {}, name ?? "none works"), element("br"), range);
  }));
}

function bestCard(study) {
  const format = axisFormat(study.axis);
  return card(`The best for each ${study.axis.name}`, {defines: ["best"]}, remarks(study.summary),
      bestStrip(study), table(study.best, [{key: "best", of: ({name}) => name ?? "none"},
        {key: "range", of: ({from, to}) => rangeText(format, [from, to])},
        {key: "ties_with", of: (range) => range.ties_with.join(", ") || null},
        {key: "border", of: ({from_low: low, from_high: high}) =>
          isGiven(low) ? rangeText(format, [low, high]) : null}]));
}

function defineValues({metric_unit: unit, metric_meaning: meaning}) {
  const format = {s: units.seconds, J: units.joules}[unit] ??
      ((value) => `${plain(value)} ${unit}`);
  defineMetrics({value: ["Variant's", format, `The variant's ${meaning}.`]});
  metricOf("baseline_value").format = format;
  if (unit !== "s") metricOf("speedup").label = "Gain";
}

showPage((study) => {
  const {workload, axis, variants, best, summary} = study;
  defineValues(study);
  const isPrecision = variants.every((variant) => variant.question === "precision");
  const contests = groupsOf(variants, (one) => JSON.stringify([one.machine, one.op, one.baseline]));
  return {
    title: `${workload}: ${isPrecision ? "where each precision pays" : "which choice wins where"}`,
    summary: `${axis.name} from ${rangeText(axisFormat(axis), [axis.from, axis.to])}. ` +
        metricSummary(study) + (variants.every((variant) => variant.calibrated) ? "" :
          " A machine is uncalibrated, so its crossings have no interval."),
    parts: [best ? bestCard(study) : remarks(summary, "warning"),
      contests.map((contest) => contestCard(contest, study))]};
});
