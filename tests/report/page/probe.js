"use strict";
// Appended to a page under test. Uses it as a reader would, and leaves what it saw as JSON.

const faults = [];
addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const texts = (selector, root) => all(selector, root).map((node) => node.textContent);

/** Also hovers over the first value of each series. */
function seenChart(drawn) {
  const series = drawn.data.datasets.map(({label, data}, datasetIndex) => {
    drawn.tooltip.setActiveElements([{datasetIndex, index: 0}], {x: 0, y: 0});
    const tip = [...drawn.tooltip.title, ...drawn.tooltip.body.flatMap((part) => part.lines)];
    const axis = drawn.getDatasetMeta(datasetIndex).yScale.options.title.text;
    return {label, data, axis, tip: tip.join("\n")};
  });
  return {name: drawn.canvas.getAttribute("aria-label"), labels: drawn.data.labels, series,
    left: drawn.scales.x.min};
}

/** The first column as it stands, and after one click and two on each heading. */
function seenTable(node) {
  const firstColumn = () => texts("td:first-child", node);
  const seen = {title: node.closest("section").querySelector("h2").textContent,
    rows: all("tbody tr", node).map((row) => texts("td", row)), sorted: {}};
  for (const button of all(".sort", node))
    seen.sorted[button.textContent] = [0, 1].map(() => { button.click(); return firstColumn(); });
  return seen;
}

function seenDefinition(button) {
  button.click();
  const text = texts("dialog[open] p").join("\n");
  document.querySelector("dialog").close();
  return text;
}

addEventListener("load", () => {
  const seen = {
    title: texts("h1")[0],
    text: document.body.innerText,
    results: JSON.parse(document.getElementById("results").text),
    charts: Object.values(Chart.instances).map(seenChart),
    tables: all("table").map(seenTable),
    links: texts("svg.level .wire title"),
    figures: all(".figures > div").map((node) => ({label: texts("dt", node)[0],
      value: texts("dd", node)[0], definition: seenDefinition(node.querySelector("button"))})),
    tags: [...new Set(all("*").map((node) => node.localName))],
    overflows: document.documentElement.scrollWidth > innerWidth,
    requests: [...faults, ...performance.getEntriesByType("resource").map((entry) => entry.name)],
  };
  const report = document.createElement("script");
  report.type = "application/json";
  report.text = JSON.stringify(seen).replaceAll("<", "\\u003c");
  document.documentElement.replaceChildren(report);
});
