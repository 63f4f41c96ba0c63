"use strict";
// The page of `serve`.

defineMetrics({
  completed: ["Completed", units.count, "The requests that were served to their last token."],
  preemptions: ["Preemptions", units.count,
    "How often a running request lost its KV blocks, and had to be computed again."],
  prefix_hit_rate: ["Prefix hits", units.share, "The share of the prompts' tokens found cached."],
  waiting: ["Waiting", units.plain, "Requests that have arrived and hold no KV blocks."],
  running: ["Running", units.plain, "Requests in the workers' batches."],
  kv_use: ["KV cache", units.share, "The share of all workers' KV blocks that requests hold."],
  time: ["Time", units.text],
  ...Object.fromEntries(["mean", "p50", "p90", "p95", "p99"].map((key) => [key, [key, units.seconds]])),
});

const latencyKeys = ["ttft", "tpot", "itl", "latency"];

function distributionCard(key, percentiles, index) {
  const {label} = metricOf(key);
  const points = percentiles.map((x, percent) =>
    ({x, y: percent / 100, name: `p${percent}`, tip: [`${label}: ${units.seconds(x)}`]}));
  const hasLongTail = percentiles[100] > 20 * percentiles[50];
  const title = `Distribution of ${label}`;
  return card(title, {defines: [key], half: true}, scatter(title, 280,
      [line(label, points, colour(index), {unlisted: true}),
        dots("p50, p90, p99", [50, 90, 99].map((percent) => points[percent]), colour(index),
            {clip: false})],
      {x: hasLongTail ? logAxis(label, units.seconds, logRange(percentiles, 1.2)) :
        linearAxis(label, units.seconds, {beginAtZero: true}),
        y: linearAxis("Cumulative share", (share) => `${Math.round(100 * share)}%`,
            {min: 0, max: 1})}));
}

function usageCard(title, usage, keys, axis, duration) {
  const series = keys.map((key, index) => line(metricOf(key).label, usage[key].map((y, i) => {
    const x = Math.min(duration, (i + 0.5) * usage.interval_s);
    return {x, y, name: units.seconds(x), tip: tipLines({[key]: y}, [key])};
  }), colour(keys.length > 1 ? index : 2), {unlisted: keys.length === 1}));
  return card(title, {defines: keys, half: true}, scatter(title, 280, series,
      {x: linearAxis("Time", units.seconds, {min: 0, max: duration}), y: axis}));
}

showPage(({machine, workload, engine, fidelity, serving, percentiles, over_time: usage, ...run}) => {
  const shown = latencyKeys.filter((key) => percentiles[`${key}_s`].length > 0);
  return {
    title: `${workload} served on ${serving.chips} × ${machine}`,
    summary: `${units.count(serving.completed)} requests in ${units.seconds(serving.duration_s)}` +
        `${serving.overloaded ? ", overloaded" : ""}. Engine ${engine}, at ${fidelity} fidelity.`,
    parts: [
      remarks(run.warnings, "warning"), remarks(run.notes),
      figures(serving, ["requests_per_s", "output_tokens_per_s", "output_tokens_per_s_per_chip",
        "within_limits", "preemptions", "prefix_hit_rate", "joules_per_token",
        "cost_per_million_tokens"]),
      shown.length > 0 && [
        card("Latencies", {defines: shown},
            table(shown.map((key) => ({time: metricOf(key).label, ...serving[`${key}_s`]})),
                ["time", "mean", "p50", "p90", "p95", "p99"])),
        usageCard("Queue and batch", usage, ["running", "waiting"],
            linearAxis("Requests", units.plain, {min: 0}), serving.duration_s),
        usageCard("KV cache in use", usage, ["kv_use"],
            linearAxis("Blocks", (share) => `${Math.round(100 * share)}%`, {min: 0, max: 1}),
            serving.duration_s),
        shown.map((key, index) => distributionCard(key, percentiles[`${key}_s`], index))]]};
});
