"use strict";
// Views of a run's document, which a run's page and a comparison share.

const causes = [
  ["busy", "Busy", "#0072b2"], ["fill_drain", "Fill and drain", "#56b4e9"],
  ["dependency", "Dependency", "#6b4c9a"], ["memory", "Memory", "#d55e00"],
  ["other_unit", "Other unit", "#e69f00"], ["launch", "Launch", "#7b8794"],
  ["idle", "Idle", "#cbd2d9"], ["link", "Link", "#009e73"]];
const bottleneckColours =
    {compute: "#0072b2", memory: "#d55e00", link: "#009e73", overhead: "#7b8794"};

const timeOf = (op, cause) => op.cycles && op.time_s * op.cycles_by_cause[cause] / op.cycles;

/** Half of the interval in which exact lies, as a share of the time; null if there is none. */
const marginOf = (op) => op.time_high_s > op.time_s ? op.time_high_s / op.time_s - 1 : null;

/** Stacked bars of time by cause: a row for each list of figures in `groups`. */
function causeBars(name, names, groups) {
  const series = causes.map(([cause, label, color]) =>
    ({label, color, data: groups.map((ops) => sum(ops.map((op) => timeOf(op, cause))))}));
  return bars(name, names, series.filter(({data}) => sum(data) > 0), units.seconds,
      {stacked: true});
}

/** The machine's components, with what the run counted; a roofline run counts nothing. */
function componentsOf(run, machine) {
  const counted = new Map(Object.entries(run.components));
  const chips = run.total.chips ?? 1;
  return machine.components
      .filter(({name, role}) => role !== "link" || chips > 1 || counted.has(name))
      .map((part) => {
        const own = counted.get(part.name) ?? {};
        return {...part, peak_gb_s: part.peak_gb_s && part.peak_gb_s * chips, ...own,
          hit_rate: own.traffic_bytes > 0 ? own.hit_rate ?? own.row_hit_rate : null};
      });
}

/** What the reader must know before trusting the figures. */
function runRemarks(run, prefix = "") {
  const misses = [...run.ops ?? [], {...run.total, name: "the whole workload"}]
      .filter((op) => op.budget?.met === false).map((op) => `Budget missed by ${op.name}.`);
  return [remarks([...run.warnings, ...misses].map((text) => prefix + text), "warning"),
    remarks(run.notes.map((text) => prefix + text))];
}

const fidelityText = (run) => run.fidelity === "roofline" ?
    "Roofline fidelity: times and energies are lower bounds, and no component was simulated." :
    `Simulated at ${run.fidelity} fidelity.`;
