"use strict";
// The page of `compare`.

defineMetrics({
  speedup: ["Speed-up", units.times, "The first machine's time over this one's."],
  fastest: ["Fastest", units.text, "The machine on which the op takes least time."],
  fits: ["Fits", (fits) => fits ? "yes" : "no",
    "Whether the memory holds the weights, the KV cache and the activations."],
});

function leaderOf({times, margins}, names) {
  const best = times.indexOf(Math.min(...times));
  const near = names.filter(
      (name, i) => times[i] - times[best] <= Math.hypot(margins[i], margins[best]));
  return near.length > 1 ? `tie: ${near.join(", ")}` : names[best];
}

showPage(({workload, fastest, tied, machines: runs}, machines) => {
  const names = runs.map((run) => run.machine);
  const ops = runs[0].ops.map(({name}, index) =>
    ({name, times: runs.map((run) => run.ops[index]?.time_s),
      margins: runs.map((run) => run.ops[index]?.time_high_s - run.ops[index]?.time_s)}));
  // An op is worth a bar if it matters on any of the machines.
  const groups = heaviest(ops,
      (op) => Math.max(...op.times.map((time, i) => time / runs[i].total.time_s)), 10);
  const [best, second] = runs.map((run) => run.total.time_s).sort((a, b) => a - b);
  const lead = second && tied.length === 0 ?
      `, ${units.times(second / best)} the speed of the next` : "";
  const verdict = tied.length > 0 ? `${[fastest, ...tied].join(" and ")} tie for fastest` :
      `${fastest} is fastest`;
  return {
    title: `${workload} on ${names.join(", ")}`,
    summary: `${verdict}, at ${units.seconds(best)}${lead}. ${fidelityText(runs[0])}`,
    parts: [
      runs.map((run) => runRemarks(run, `${run.machine}: `)),
      card("Machines", {}, table(runs.map((run) => ({...run, ...run.total, ...run.llm})),
          ["machine", "time_s", {key: "time_margin", of: marginOf}, "speedup",
            "ttft_s", "tokens_per_s", "fits", "bottleneck",
            "utilization", "bandwidth_utilization", "energy_j", "power_w", "area_mm2"])),
      card("Time by cause", {defines: ["cycles_by_cause"], half: true},
          causeBars("Time by cause", names, runs.map((run) => [run.total]))),
      card("Energy", {defines: ["energy_j"], half: true}, bars("Energy", names,
          [{label: "Energy", color: colour(2), data: runs.map((run) => run.total.energy_j)}],
          units.joules)),
      card("Time by op", {defines: ["time_s"]},
          bars("Time by op", groups.map(groupName), names.map((label, i) =>
            ({label, data: groups.map((group) => sum(group.map((op) => op.times[i])))})),
          units.seconds),
          table(ops, ["name",
            ...names.map((label, i) => ({key: "time_s", label, of: (op) => op.times[i]})),
            {key: "fastest", of: (op) => leaderOf(op, names)}])),
      runs.map((run, i) => card(`Roofline of ${run.machine}`,
          {defines: ["roofs", "arithmetic_intensity", "tflop_s"], half: true},
          rooflineChart(run, machines[i], 360))),
      runs.map((run, i) => machineCard(`Machine ${run.machine}`, run, machines[i]))]};
});
