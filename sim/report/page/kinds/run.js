"use strict";
// The page of `run` and `replay`.

defineMetrics({
  requests: ["Requests", units.count, "The reads and writes that the trace sent to the memory."],
  bandwidth_gb_s: ["Bandwidth", si("B/s", 1e9), "The requests' bytes over the time."],
  mean_read_latency_ns: ["Read latency", si("s", 1e-9),
    "The mean time from a read's acceptance to its last data."],
});

function runSummary(run) {
  const {total} = run;
  if (!run.ops) return `An address trace. ${fidelityText(run)}`;
  const opsTime = sum(run.ops.map((op) => op.time_s));
  const shares = Object.entries(total.time_by_bottleneck_s).filter(([, time]) => time > 0)
      .sort((a, b) => b[1] - a[1]).map(([name, time]) => `${name} ${units.share(time / opsTime)}`);
  const overlap = total.overlapped_s > 0 ?
      ` Ops that ran at once saved ${units.seconds(total.overlapped_s)}.` : "";
  return `Time by each op's bottleneck: ${shares.join(", ")}.${overlap} ${fidelityText(run)}`;
}

function causeCard(total) {
  const spent = causes.filter(([cause]) => timeOf(total, cause) > 0);
  const data = spent.map(([cause]) => timeOf(total, cause));
  return card("Time by cause", {defines: ["cycles_by_cause"], half: true}, bars("Time by cause",
      spent.map(([, label], i) => `${label} ${units.share(data[i] / total.time_s)}`),
      [{label: "Time", data, color: spent.map(([, , color]) => color)}], units.seconds));
}

function timeCards(run, machine) {
  const undrawn = run.ops.filter((op) => op.flops === 0).length;
  const note = "Each dot is an op; a larger one takes longer." +
      (undrawn > 0 ? ` Not drawn: ${undrawn} without arithmetic.` : "");
  const roofline = card("Roofline",
      {defines: ["roofs", "arithmetic_intensity", "tflop_s", "bottleneck"], half: true, note},
      rooflineChart(run, machine, 410));
  const opCard = (title, names, groups) => card(title, {defines: ["cycles_by_cause"], half: true,
    note: "What each op's busiest unit did or waited for."}, causeBars(title, names, groups));
  const groups = heaviest(run.ops, (op) => op.time_s, 14);
  const cards = [opCard("Time by op", groups.map(groupName), groups), causeCard(run.total)];
  if (groups.length <= 5) return [roofline, element("div", {class: "half column"}, cards)];
  const timeOfAll = (ops) => sum(ops.map((op) => op.time_s));
  const kinds = groupsOf(run.ops, (op) => op.op).sort((a, b) => timeOfAll(b) - timeOfAll(a));
  return [roofline, cards, groups.length < run.ops.length && kinds.length > 1 &&
      opCard("Time by kind of op", kinds.map((ops) => ops[0].op), kinds)];
}

/** A bar for each of the items that has `key`. */
function barCard(title, items, key, color, options) {
  const having = items.filter((item) => isGiven(item[key]));
  const {label, format} = metricOf(key);
  return having.length > 0 && card(title, {defines: [key], half: true},
      bars(title, having.map((item) => item.name),
          [{label, color, data: having.map((item) => item[key])}], format, options));
}

showPage((run, [machine]) => {
  const parts = componentsOf(run, machine);
  const ops = run.ops ?? [];
  const opsTime = sum(ops.map((op) => op.time_s));
  const energies = heaviest(ops, (op) => op.energy_j, 7).map((group) =>
    ({name: groupName(group), energy_j: sum(group.map((op) => op.energy_j))}));
  const hits = parts.map((part) =>
    ({...part, name: part.role === "memory" ? `${part.name} (rows)` : part.name}));
  const isTrace = isGiven(run.total.requests);
  return {
    title: `${isTrace ? run.workload.split("/").pop() : run.workload} on ${run.machine}`,
    summary: runSummary(run),
    parts: [
      runRemarks(run),
      figures({...run.total, ...run.llm, time_margin: marginOf(run.total)}, ["time_s",
        "time_margin", "ttft_s", "tpot_s", "tokens_per_s", "tflop_s",
        "requests", "bandwidth_gb_s", "mean_read_latency_ns", "utilization",
        "bandwidth_utilization", "roofline_time_s", "energy_j", "joules_per_token", "power_w",
        "area_mm2", "memory_bytes", "host_time_s", "simulated_fraction"]),
      machineCard("The machine", run, machine),
      run.ops && timeCards(run, machine),
      barCard("Traffic by level", parts, "traffic_bytes", colour(0)),
      barCard("Hit rate by level", hits, "hit_rate", colour(0), {max: 1}),
      barCard("Energy by component", parts, "energy_j", colour(2)),
      barCard("Energy by op", energies, "energy_j", colour(2)),
      barCard("Area by component", parts, "area_mm2", colour(8)),
      run.ops && card("Ops", {}, table(ops, ["name", "op", "count", "time_s",
        {key: "time_margin", of: marginOf},
        {key: "time_share", of: (op) => op.time_s / opsTime}, "bottleneck", "tflop_s",
        "arithmetic_intensity", "utilization", "bandwidth_utilization", "roofline_time_s",
        "energy_j", "tiling"])),
      card("Components", {}, table(parts, ["name", "type", "instances", "load", "traffic_bytes",
        "peak_gb_s", "hit_rate", "energy_j", "power_w", "area_mm2"]))]};
});
