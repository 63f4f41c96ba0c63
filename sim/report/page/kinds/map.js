"use strict";
// The page of `crossover` with two axes.

defineMetrics({
  winner: ["Winner", units.text, "The best variant at each point. A coarse lattice is simulated, " +
    "and refined where its corners have different winners."],
  gain: ["Gain", units.times, "How many times as good as the next best it is."],
});

function winnerCell(cell, colourOf, place) {
  const {name, gain, ties_with: ties, simulated} = cell;
  const lines = [`${place}: ${name ?? "none works"}`, ...tipLines(cell, ["gain"]),
    ties.length > 0 && `Ties with ${ties.join(", ")}`, !simulated && "Not simulated"];
  const tint = name === null ? "#ffffff" : `${colourOf(name)}${ties.length > 0 ? "40" : "a0"}`;
  return element("td", {title: lines.filter(Boolean).join("\n"), style: `background: ${tint}`},
      name === null ? "–" : isGiven(gain) && gain.toFixed(2));
}

showPage((study) => {
  const {workload, machines, axis, second_axis: down, map, summary} = study;
  const names = [...new Set(map.map(({name}) => name))].filter(isGiven);
  const colourOf = (name) => colour(names.indexOf(name));
  const [x, y] = [axis, down].map(axisFormat);
  const rows = groupsOf(map, (cell) => cell.second_at).reverse();
  const placeOf = (cell) => `${axis.name} = ${x(cell.at)}, ${down.name} = ${y(cell.second_at)}`;
  const grid = element("table", {class: "map"},
      element("caption", {}, `${axis.name} across, ${down.name} up`),
      rows.map((row) => element("tr", {}, element("th", {scope: "row"}, y(row[0].second_at)),
          row.map((cell) => winnerCell(cell, colourOf, placeOf(cell))))),
      element("tr", {}, element("th"), rows[0].map(({at}) => element("th", {scope: "col"}, x(at)))));
  const legend = element("div", {class: "strip legend"},
      names.map((name) => element("div", {style: `--tint: ${colourOf(name)}`}, name)));
  return {
    title: `${workload} on ${machines.join(", ")}: which choice wins where`,
    summary: metricSummary(study),
    parts: card("The best at each point", {defines: ["winner", "gain"]}, remarks(summary), legend,
        element("div", {class: "diagram"}, grid),
        element("p", {class: "note after"}, "A pale cell ties with another variant. A number is " +
            "the gain over the next best, where that was simulated. At –, none works."))};
});
