"use strict";
// The page of `validate`.

defineMetrics({
  row: ["Row", units.text, "The row of the measurements, counted from 0."],
  dtype: ["Dtype", units.text],
  shape: ["Shape", units.text],
  reason: ["Why not run", units.text],
  measured_us: ["Measured", units.microseconds, "The time in the file of measurements."],
  predicted_us: ["Predicted", units.microseconds, "The time that xsim simulated for that row."],
  roofline_us: ["Roofline", units.microseconds, metricOf("roofline_time_s").definition],
  error_pct: ["Error", units.signedPercent,
    "Predicted less measured, over measured. It is negative where xsim is too optimistic."],
  rows_run: ["Rows run", units.count, "The rows that the machine can run."],
  median_error_pct: ["Median error", units.percent, "The median of the rows' absolute errors."],
  mean_error_pct: ["Mean error", units.percent, "The mean of the rows' absolute errors."],
  worst_error_pct: ["Worst error", units.percent, "The largest absolute error of a row."],
  bias_pct: ["Bias", units.signedPercent, "The median of the rows' signed errors."],
  roofline_error: ["Roofline's error", units.percent,
    "The median error of taking the roofline's time as the prediction."],
});

/** A row's own keys stand between its op and its measured time. */
function shapeOf(row) {
  const keys = Object.keys(row);
  return keys.slice(keys.indexOf("op") + 1, keys.indexOf("measured_us"))
      .filter((key) => !key.endsWith("dtype") && (key !== "batch" || row.batch !== 1))
      .map((key) => `${key}=${row[key]}`).join(" ");
}

function dtypeOf({dtype = "", weight_dtype: weights}) {
  return weights && weights !== dtype ? `${dtype} × ${weights}`.trim() : dtype;
}

function errorCharts(rows, tolerance) {
  const pointsOf = (some, key) => some.map((row) => ({x: row.measured_us, y: row[key],
    name: `Row ${row.row}: ${row.op} ${row.dtype}`,
    tip: tipLines(row, ["shape", "measured_us", "predicted_us", "roofline_us", "error_pct"])}));
  const pointRadius = rows.length > 200 ? 2 : 3.5;
  const series = (key) => groupsOf(rows, (row) => `${row.op} ${row.dtype}`).map((alike, i) =>
    dots(`${alike[0].op} ${alike[0].dtype}`, pointsOf(alike, key), colour(i), {pointRadius}));
  const guides = (range, heightAt) => [0, tolerance, -tolerance].map((error) =>
    line(error ? `±${tolerance}%` : "exact",
        range.map((x) => ({x, y: heightAt(x, error), tip: []})), error ? "#7b8794" : ink,
        {borderWidth: 1, borderDash: error ? [4, 4] : [], unlisted: error < 0}));
  const both = logRange(rows.flatMap((row) => [row.measured_us, row.predicted_us]));
  const measured = logRange(rows.map((row) => row.measured_us));
  return [
    card("Predicted against measured", {defines: ["predicted_us", "measured_us"], half: true},
        scatter("Predicted against measured", 440, [...series("predicted_us"),
          ...guides(both, (x, error) => x * (1 + error / 100))],
        {x: logAxis("Measured", units.microseconds, both),
          y: logAxis("Predicted", units.microseconds, both)})),
    card("Error by measured time", {defines: ["error_pct"], half: true},
        scatter("Error by measured time", 440,
            [...series("error_pct"), ...guides(measured, (x, error) => error)],
            {x: logAxis("Measured", units.microseconds, measured),
              y: linearAxis("Error", units.signedPercent, {grace: "5%"})}))];
}

showPage((validation) => {
  const tolerance = validation.tolerated_error_pct;
  defineMetrics({
    ok_fraction: [`Within ${tolerance}%`, units.share, "The share of the rows run that are OK."],
    verdict: ["Verdict", units.text, `OK within ${tolerance}% of the measured time, else MISS.`],
  });
  const rows = validation.rows.map((row) => ({...row, shape: shapeOf(row), dtype: dtypeOf(row)}));
  const run = rows.filter((row) => isGiven(row.predicted_us));
  const summaryKeys = ["rows_run", "median_error_pct", "mean_error_pct", "worst_error_pct",
    "bias_pct", "ok_fraction", "roofline_error"];
  const withRoofline = (errors) => ({...errors, roofline_error: errors.roofline.median_error_pct});
  return {
    title: `${validation.machine} against measurements` +
        (validation.device && validation.device !== validation.machine ?
          ` of ${validation.device}` : ""),
    summary: `${run.length} of ${rows.length} rows run, at ${validation.fidelity} fidelity.`,
    parts: [
      remarks(validation.notes),
      figures(withRoofline(validation), summaryKeys),
      run.length > 0 && errorCharts(run, tolerance),
      validation.groups.length > 1 && card("By op and dtype", {},
          table(validation.groups.map(withRoofline), ["op", "dtype", ...summaryKeys])),
      card("Rows", {}, table(rows, ["row", "op", "dtype", "shape", "measured_us", "predicted_us",
        "roofline_us", "error_pct", "verdict", "bottleneck", "reason"]))]};
});
