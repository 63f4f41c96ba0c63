"use strict";
// The parts of a page. Text only ever enters as a text node or an attribute's value.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** Children may be nested in lists, and false ones are left out. */
const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** A button that opens the definitions of these keys, if any has one. */
function definitionButton(...keys) {
  const defined = keys.map(metricOf).filter((metric) => metric.definition);
  if (defined.length === 0) return null;
  const label = `Define ${defined.map((metric) => metric.label).join(", ")}`;
  const button = element("button", {class: "define", "aria-label": label, title: label});
  button.addEventListener("click", () => {
    const dialog = document.querySelector("dialog");
    dialog.replaceChildren(element("form", {method: "dialog"},
        defined.map((metric) =>
          [element("h3", {}, metric.label), element("p", {}, metric.definition)]),
        element("button", {}, "Close")));
    dialog.showModal();
  });
  return button;
}

/** Headline figures: those of the keys that `source` has. */
function figures(source, keys) {
  return element("dl", {class: "figures"}, keys.filter((key) => isGiven(source[key])).map((key) =>
    element("div", {}, element("dt", {}, metricOf(key).label, definitionButton(key)),
        element("dd", {}, valueText(key, source[key])))));
}

/** A titled card. Two that are `half` share a row on a wide screen. */
function card(title, {defines = [], note = "", half = false}, ...children) {
  return element("section", {class: half ? "half" : "whole"},
      element("h2", {}, title, definitionButton(...defines)),
      note && element("p", {class: "note"}, note), children);
}

function remarks(texts, kind = "remark") {
  return texts.length > 0 &&
      element("ul", {class: kind}, texts.map((text) => element("li", {}, text)));
}

function downloadButton(text) {
  const href = URL.createObjectURL(new Blob([text], {type: "application/json"}));
  return element("a", {href, download: "xsim.json"}, "Save the results as JSON");
}

/** What a kind's script calls. `describe(results, machines)` gives {title, summary, parts}. */
function showPage(describe) {
  const [results, context] = ["results", "context"].map((id) => document.getElementById(id).text);
  const {machines, flags = []} = JSON.parse(context);
  const {title, summary, parts} = describe(JSON.parse(results), machines);
  document.title = `${title} · xsim`;
  const dialog = element("dialog");
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  document.body.append(
      element("header", {}, element("h1", {}, title), element("p", {}, summary),
          flags.length > 0 && element("p", {}, "With ", element("code", {}, flags.join(" ")))),
      element("main", {}, parts),
      element("footer", {}, "Made by xsim. ", downloadButton(results)), dialog);
  drawCharts();
}
