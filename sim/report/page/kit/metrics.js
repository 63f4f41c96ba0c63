"use strict";
// Each figure's label, unit and definition, by its JSON key. A kind of page adds its own.

const metrics = new Map();

/** `entries` holds [label, formatter, definition] by key. */
function defineMetrics(entries) {
  for (const [key, [label, format, definition]] of Object.entries(entries))
    metrics.set(key, {label, format, definition});
}

function metricOf(key) {
  const format = (value) => typeof value === "number" ? plain(value) : String(value);
  return metrics.get(key) ?? {label: key, format};
}

const valueText = (key, value) => isGiven(value) ? metricOf(key).format(value) : "–";

/** The lines of a tooltip, for those of the keys that `source` has. */
function tipLines(source, keys) {
  return keys.filter((key) => isGiven(source[key]))
      .map((key) => `${metricOf(key).label}: ${valueText(key, source[key])}`);
}

defineMetrics({
  name: ["Name", units.text],
  machine: ["Machine", units.text],
  op: ["Op", units.text],
  type: ["Type", units.text],
  count: ["Runs", units.count, "How often the op runs. Its figures cover all of these runs."],
  instances: ["Instances", units.count, "How many of this component one chip has."],
  time_s: ["Time", units.seconds, "Simulated time from start to end."],
  time_share: ["Share", units.share, "The op's time over the sum of all ops' times."],
  tflop_s: ["Throughput", units.flopRate,
    "Useful floating-point or integer operations over the time. A multiply-accumulate counts " +
    "as two; padding and masked scores do not count."],
  arithmetic_intensity: ["Intensity", (value) => `${plain(value)} FLOP/B`,
    "Useful operations over compulsory traffic, in which each operand counts once."],
  utilization: ["Compute use", units.share,
    "Useful work over what the compute units could do in that time at their peak."],
  bandwidth_utilization: ["DRAM use", units.share,
    "The main memory's traffic over what it could move in that time at its peak."],
  bottleneck: ["Bottleneck", units.text,
    "What was occupied longest: the busiest unit (compute, which includes filling and draining " +
    "an array), the transfers (memory), the link between chips (link) or the launch (overhead)."],
  roofline_time_s: ["Roofline", units.seconds,
    "The least time possible: for each op, the longer of its arithmetic at the units' peak and " +
    "its compulsory traffic at the peak bandwidth."],
  simulated_fraction: ["Simulated", units.share,
    "The share of the time, without the host's, that was simulated in detail. The rest was " +
    "reused from like work or fast-forwarded."],
  time_margin: ["Sampling error", (value) => `± ${units.share(value)}`,
    "An exact run lies within this of the time, 9 times in 10. It says nothing of how near the " +
    "model is to a real chip."],
  host_time_s: ["Host", units.seconds,
    "The part of the time that is a constant of the software stack: steps, calls and launches."],
  energy_j: ["Energy", units.joules,
    "Switching energy of arithmetic, SRAM, links and DRAM commands, plus static power times time."],
  power_w: ["Power", units.watts, "Energy over time, on all chips together."],
  area_mm2: ["Area", units.area, "The silicon of the modelled components, on all chips together."],
  load: ["Load", units.share,
    "Of a compute unit, the share of its cycles in which operands stream through. Of a memory " +
    "level or a link, its traffic over its peak; an interconnect counts its busier direction, " +
    "and a scratchpad its transfers with the level behind it."],
  traffic_bytes: ["Traffic", units.bytes,
    "The bytes read from and written to a level, on all instances and chips. For a scratchpad, " +
    "those of its units, its DMA engine and the link."],
  peak_gb_s: ["Peak", si("B/s", 1e9), "The bandwidth of all instances on all chips together."],
  hit_rate: ["Hit rate", units.share,
    "Of a cache, the accesses that found their line. Of a DRAM, the bursts that found their " +
    "row open."],
  tiling: ["Tiling", units.text, "How the mapper cut the op into tiles."],
  ttft_s: ["First token", units.seconds, "Time to the first token: the prefill."],
  tpot_s: ["Each next token", units.seconds, "The mean time of a decode step."],
  tokens_per_s: ["Tokens/s", units.plain,
    "The whole batch's output tokens over the whole time, prefill included."],
  joules_per_token: ["Energy a token", units.joules,
    "All the energy, prefill included, over the whole batch's output tokens."],
  memory_bytes: ["Memory needed", units.bytes, "Weights, KV cache and activations, on all chips."],
  cycles_by_cause: ["Causes", units.text,
    "Each cycle of an op's busiest unit is charged to one cause.\nBusy: operands stream " +
    "through.\nFill and drain: the pipeline fills or drains, or weights load.\nDependency: " +
    "instructions wait for each other's results.\nMemory: it waits for a transfer or for the " +
    "scratchpad's banks.\nOther unit: it waits for another unit or core.\nLaunch: a kernel is " +
    "being launched.\nIdle: its core has no work.\nLink: it waits for another chip."],
  link_load: ["Link load", units.share,
    "A line carries the mean rate of the traffic between two components. Its load, which sets " +
    "its width and colour, is that rate over the peak of the level that serves it."],
  roofs: ["Roofs", units.text,
    "A flat roof is the peak of the compute units in a dtype that the ops use. A slanted roof is " +
    "the peak bandwidth of a memory level times the intensity. An op is drawn at its compulsory " +
    "traffic: its distance below the roofs is lost to refetching, latency, padding and " +
    "launches, and it can pass the main memory's roof if operands stay on the chip."],
});
