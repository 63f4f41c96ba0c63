"use strict";
// The page of `plan`.

defineMetrics({
  plan: ["Plan", units.count],
  settings: ["Settings", units.text, "The keys that the search has chosen."],
  failed: ["Fails", units.text, "The limit that it misses, or the rate, or the memory."],
  load: ["Load", units.share, "The offered load over the one that was planned for."],
});

function curveCard(plans, key, limit, statistic) {
  const series = plans.slice(0, palette.length).map((plan, index) =>
    line(`${index + 1}: ${plan.chips} × ${plan.machine}`, plan.curve.map((point) => ({
      x: point.output_tokens_per_s_per_chip, y: point[`${key}_s`],
      tip: tipLines({...point, ttft: point.ttft_s, tpot: point.tpot_s},
          ["load", "output_tokens_per_s_per_chip", "ttft", "tpot"])})), colour(index),
    {pointStyle: "circle", pointRadius: plan.curve.map((point) => point.load === 1 ? 5 : 2)}));
  const points = series.flatMap((one) => one.data);
  const ends = [0, Math.max(...points.map((point) => point.x))];
  if (isGiven(limit)) {
    series.push(line("Limit", ends.map((x) => ({x, y: limit, tip: [units.seconds(limit)]})), ink,
        {borderWidth: 1, borderDash: [4, 4]}));
  }
  const title = `${metricOf(key).label} against throughput`;
  return card(title, {defines: [key, "output_tokens_per_s_per_chip"], half: true,
    note: "The large point of each curve is the planned load."}, scatter(title, 380, series,
      {x: linearAxis("Output tokens/s a chip", units.plain, {min: 0}),
        y: logAxis(`${metricOf(key).label}, ${statistic}`, units.seconds,
            logRange([limit, ...points.map((point) => point.y)], 1.2))}));
}

function planTable(plans, last) {
  return table(plans.map((plan, index) => ({...plan.serving, ...plan, plan: index + 1,
    ttft: plan.ttft_s, tpot: plan.tpot_s,
    settings: Object.entries(plan.settings).filter(([key]) => key !== "serving.count")
        .map(([key, value]) => `${key.replace(/^(llm|serving)\./, "")}=${value}`).join(" ")})),
  [last, "machine", "chips", "cost_per_million_tokens", "ttft", "tpot",
    "output_tokens_per_s_per_chip", "settings"]);
}

showPage(({workload, statistic, plans, misses, ...search}) => ({
  title: `Plans for ${workload}`,
  summary: `${plans.length} of ${plans.length + misses.length} layouts meet the limits at the ` +
      `${statistic}. They are ranked by ${search.ranked_by}.`,
  parts: [
    plans.length === 0 ? remarks(["No plan meets the limits."], "warning") : [
      figures(plans[0].serving, ["chips", "output_tokens_per_s_per_chip", "within_limits",
        "joules_per_token", "cost_per_million_tokens"]),
      card("Plans", {defines: ["settings"]}, planTable(plans, "plan")),
      ["ttft", "tpot"].map((key) => curveCard(plans, key, search[`max_${key}_s`], statistic))],
    misses.length > 0 && card("Layouts that miss", {defines: ["failed"]},
        planTable(misses, "failed"))]}));
