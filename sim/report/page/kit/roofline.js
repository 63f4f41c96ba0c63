"use strict";

/** The peaks that hold the ops: for each op, the one nearest to what its utilisation implies. */
function computeRoofs(run, machine) {
  const peaks = machine.peaks.map((peak) => ({...peak, tflop_s: peak.tflop_s * run.total.chips}));
  const counted = new Map(Object.entries(run.components));
  const mayMultiply = ({unit, dtype}) => counted.get(unit)?.[`macs_${dtype}`] !== 0;
  const used = new Set();
  for (const op of run.ops.filter((some) => some.utilization > 0 && some.tflop_s > 0)) {
    const distance = (peak) => Math.abs(Math.log(peak.tflop_s * op.utilization / op.tflop_s));
    const fitting = peaks.filter(op.macs > 0 ? mayMultiply : (peak) => peak.is_vector);
    used.add(fitting.sort((a, b) => distance(a) - distance(b))[0]);
  }
  return groupsOf(peaks, (peak) => `${peak.unit} ${peak.tflop_s}`)
      .filter((alike) => alike.some((peak) => used.has(peak)))
      .map((alike) => ({tflop_s: alike[0].tflop_s, name: shortened(alike[0].unit, 20) +
          (alike.length > 3 ? "" : ` ${alike.map((peak) => peak.dtype).join("/")}`)}));
}

/** Names each flat roof at its right end: above it, or below where another is in the way. */
const flatRoofNames = {id: "roofs", afterDatasetsDraw({ctx, chartArea, data, scales}) {
  const roofs = data.datasets.filter((dataset) => dataset.isFlat)
      .map(({label, data: [end]}) => ({label, y: scales.y.getPixelForValue(end.y)}));
  let above = -Infinity;
  for (const {label, y} of roofs.sort((a, b) => a.y - b.y)) {
    const place = y - above > 20 ? y - 12 : Math.max(y + 9, above + 13);
    writeOn(ctx, label, chartArea.right - 2, place, "right");
    above = Math.max(y, place);
  }
}};

function rooflineChart(run, machine, height) {
  const ops = run.ops.filter((op) => op.tflop_s > 0 && op.arithmetic_intensity > 0);
  if (ops.length === 0) return element("p", {class: "note"}, "No op does any arithmetic.");
  const flat = computeRoofs(run, machine);
  const top = Math.max(...(flat.length > 0 ? flat : ops).map((one) => one.tflop_s));
  const memories = componentsOf(run, machine)
      .filter((part) => part.peak_gb_s > 0 && part.role !== "link");
  // Levels of one bandwidth share a roof, or one would hide the other.
  const levels = groupsOf(memories, (part) => part.peak_gb_s.toPrecision(3)).map((alike) =>
    ({name: alike.map((part) => shortened(part.name, 20)).join(", "), peak: alike[0].peak_gb_s,
      slope: alike[0].peak_gb_s / 1000}));
  const [left, right] = logRange([...ops.map((op) => op.arithmetic_intensity),
    ...levels.map((level) => top / level.slope)], 2.5);
  const steepest = Math.max(...levels.map((level) => level.slope));
  const roof = (label, corners, color, more) =>
    line(label, corners.map(([x, y]) => ({x, y, tip: []})), color, {borderWidth: 1.5, ...more});
  const longest = Math.max(...ops.map((op) => op.time_s));
  const datasets = [
    ...groupsOf(ops, (op) => op.bottleneck).map((alike) => dots(`${alike[0].bottleneck}-bound`,
        alike.map((op) => ({x: op.arithmetic_intensity, y: op.tflop_s, name: op.name,
          tip: tipLines(op, ["time_s", "tflop_s", "arithmetic_intensity", "bottleneck"])})),
        bottleneckColours[alike[0].bottleneck],
        {pointRadius: alike.map((op) => 3 + 5 * Math.sqrt(op.time_s / longest))})),
    ...flat.map(({name, tflop_s: y}) => roof(`${name} ${units.flopRate(y)}`,
        [[Math.max(left, y / steepest), y], [right, y]], ink,
        {borderDash: y === top ? [] : [5, 3], unlisted: true, isFlat: true})),
    ...levels.map(({name, slope, peak}, index) =>
      roof(`${name} ${valueText("peak_gb_s", peak)}`,
          [[left, left * slope], [top / slope, top]], colour(index + 3)))];
  return scatter("Roofline", height, datasets, {
    x: logAxis("Arithmetic intensity (FLOP/B)", plain, [left, right]),
    y: logAxis("", units.flopRate, logRange([top, ...ops.map((op) => op.tflop_s),
      ...levels.map((level) => left * level.slope)], 2.5))}, [flatRoofNames]);
}
