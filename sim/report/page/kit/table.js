"use strict";

/** Missing values go last in either direction. */
function compareCells(a, b, direction) {
  if (!isGiven(a) || !isGiven(b)) return isGiven(b) - isGiven(a);
  return direction *
      (typeof a === "number" ? a - b : String(a).localeCompare(b, "en", {numeric: true}));
}

/**
 * A table that sorts by a click on a heading. A column is a metric's key, or {key, label, of}
 * where `of(row)` gives the value. Columns without any value are left out.
 */
function table(rows, wanted) {
  const columns = wanted.map((column) => typeof column === "string" ? {key: column} : column)
      .map((column) => ({...metricOf(column.key), of: (row) => row[column.key], ...column}))
      .filter((column) => rows.some((row) => isGiven(column.of(row))));
  for (const column of columns)
    column.kind = rows.some((row) => typeof column.of(row) === "number") ? "number" : "text";
  const lines = rows.map((row) => ({row, node: element("tr", {}, columns.map((column) => {
    const value = column.of(row);
    const text = isGiven(value) ? column.format(value) : "–";
    return element("td", {class: column.kind, title: `${column.label}: ${text}`}, text);
  }))}));
  const body = element("tbody", {}, lines.map((line) => line.node));
  const headings = columns.map((column) => {
    const button = element("button", {class: "sort"}, column.label);
    const heading =
        element("th", {class: column.kind, scope: "col"}, button, definitionButton(column.key));
    button.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const descends = before ? before === "ascending" : column.kind === "number";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
      const sorted = [...lines].sort((a, b) =>
        compareCells(column.of(a.row), column.of(b.row), descends ? -1 : 1));
      for (const line of sorted) body.append(line.node);
    });
    return heading;
  });
  return element("div", {class: "scrolls", tabindex: 0},
      element("table", {}, element("thead", {}, element("tr", {}, headings)), body));
}
