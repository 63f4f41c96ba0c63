"use strict";
// The page of `sweep`.

defineMetrics({
  pareto: ["On the front", units.count,
    "No other point that meets the constraints is as good in time, energy and area, and better " +
    "in one. A chart shows two of the three, so such a point may look beaten there."],
  dominated: ["Dominated", units.count, "It meets the constraints, and another point beats it."],
  infeasible: ["Infeasible", units.count, "It breaks a constraint."],
  screened: ["Screened out", units.count,
    "Its roofline proves that it misses the front, so it was not simulated."],
  failed: ["Failed", units.count, "It is invalid, crashed or ran out of time."],
  status: ["Status", (status) => metricOf(status).label],
  why: ["Why", units.text],
  p99_latency: ["p99 latency", units.seconds, "99 requests in 100 end within this time."],
});

const figureKeys = ["time_s", "energy_j", "p99_latency", "cost_per_million_tokens",
  "joules_per_token", "area_mm2", "power_w", "utilization", "bottleneck"];
const mostRows = 2000;

function tradeOff(points, xKey, yKey) {
  const series = (status, color, more) => {
    const data = points.filter((point) => point.status === status).map((point) => ({
      x: point[xKey], y: point[yKey], name: metricOf(status).label,
      tip: [...Object.entries(point.settings).map(([key, value]) => `${key} = ${value}`),
        ...tipLines(point, [...figureKeys, "why"])]}));
    return data.length > 0 ? [dots(metricOf(status).label, data, color, more)] : [];
  };
  const axis = (key) => logAxis(metricOf(key).label, metricOf(key).format,
      logRange(points.map((point) => point[key]), 1.15));
  const title = `${metricOf(yKey).label} against ${metricOf(xKey).label.toLowerCase()}`;
  return card(title, {defines: [yKey, xKey, "pareto"], half: true}, scatter(title, 380,
      [...series("pareto", colour(0), {pointRadius: 5}),
        ...series("dominated", "#7b8794", {pointRadius: 3}),
        ...series("infeasible", colour(1), {pointStyle: "crossRot"})],
      {x: axis(xKey), y: axis(yKey)}));
}

/** A serving system's latency and cost take the place of a run's time and energy. */
const servingFigures = ({serving}) => serving && {...serving, time_s: null, energy_j: null,
  p99_latency: serving.latency_s.p99};

showPage((sweep) => {
  const points = sweep.points.map((point) =>
    ({...point, ...point.total, ...servingFigures(point), why: point.error ?? point.reason}));
  const run = points.filter((point) => point.total);
  const [time, cost] = [["time_s", "p99_latency"],
    ["energy_j", "cost_per_million_tokens", "joules_per_token"]]
      .map((keys) => keys.find((key) => run.every((point) => isGiven(point[key]))));
  const front = run.filter((point) => point.pareto).sort((a, b) => a[time] - b[time]);
  const others = points.filter((point) => !point.pareto);
  const settings = Object.keys(sweep.axes).map((name) =>
    ({key: `settings.${name}`, label: name, of: (point) => point.settings[name]}));
  const warnings = [...new Set(front.flatMap((point) => point.warnings))];
  return {
    title: `Designs of ${sweep.machine} for ${sweep.workload}`,
    summary: `${units.count(points.length)} points, at ${sweep.fidelity} fidelity.`,
    parts: [
      remarks(front.length > 0 ? warnings.slice(0, 5) : ["No point meets the constraints."],
          "warning"),
      figures(sweep.counts, Object.keys(sweep.counts).filter((key) => sweep.counts[key] > 0)),
      run.length > 0 && [[time, cost], ["area_mm2", time], ["area_mm2", cost], ["power_w", time]]
          .map(([x, y]) => tradeOff(run, x, y)),
      front.length > 0 && card("The Pareto front", {defines: ["pareto"]},
          table(front, [...settings, ...figureKeys])),
      others.length > 0 && card("The other points",
          {note: others.length > mostRows ?
            `The first ${units.count(mostRows)}; the JSON below has all.` : ""},
          table(others.slice(0, mostRows), [...settings, ...figureKeys, "status", "why"]))]};
});
