"""Writes the figures of docs/accuracy.md, between its markers, and its plot."""

import json
import re
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from accuracy_tables import (BLACKWELL, ENGINES, FITS, LIBRARIES, NETWORK_FILES, ROOT, SHIPPED,
                             TABLES, TRANSFERS, TWO_NODES, WORK, is_attention)


def result(name: str) -> Any:
    return json.loads((WORK / f"{name}.json").read_text())


def errors(summary: Any) -> str:
    return f"{summary['median_error_pct']:.1f} / {summary['mean_error_pct']:.1f}"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rule, *rows])


def fitted_section() -> str:
    rows = []
    medians: dict[bool, list[float]] = {False: [], True: []}
    for name, table in TABLES.items():
        scored = result(name)
        medians[is_attention(name)].append(scored["median_error_pct"])
        # A fit holds out as many odd rows as it takes even ones.
        seen = re.findall(r"rows: (\d+)", (FITS / f"{name}.yaml").read_text())[0]
        rows.append([name, seen, str(scored["rows_run"]), errors(scored),
                     f"{table.roofline_median} / {table.roofline_mean}",
                     errors(scored["roofline"])])
    summary = [[kind, f"{statistics.median(values):.1f}", f"{max(values):.1f}"]
               for kind, values in (("Matmul", medians[False]), ("Attention", medians[True]))]
    return (markdown(["Tables", "Median of their medians", "Worst median"], summary) + "\n\n" +
            markdown(["Table", "Rows fitted", "Rows scored", "xsim", "Fitted roofline",
                      "Plain roofline"], rows))


def model_row(preset: str, is_one_chip: bool) -> list[str]:
    cells = []
    for name in (f"models.{preset}", f"shipped.models.{preset}"):
        sizes = [abs(row["error_pct"]) for row in result(name)["rows"]
                 if (int(row["tensor_parallel"]) == 1) == is_one_chip]
        cells.append(f"{statistics.median(sizes):.1f} / {max(sizes):.1f}")
    return [preset, "one" if is_one_chip else "several", str(len(sizes)), *cells]


def tpu_section() -> str:
    configs = {"shipped": "`tpu-v4`", "assumed": "One core, and one copy of each tile",
               "fitted": "The same, fitted"}
    return markdown(["Config", "Error"],
                    [[label, errors(result(f"tpu.{name}"))] for name, label in configs.items()])


def collective_row(labels: list[str], name: str, column: str, value: str) -> list[str]:
    sizes = [abs(row["error_pct"]) for row in result(name)["rows"] if str(row[column]) == value]
    return [*labels, str(len(sizes)),
            f"{statistics.median(sizes):.1f} / {statistics.mean(sizes):.1f}"]


def collectives_section() -> str:
    rows = [collective_row([preset, library], f"collectives.{preset}", "library", library)
            for preset in NETWORK_FILES for library in LIBRARIES]
    rows += [collective_row(["h100", f"nccl in Vidur, {label}"], TWO_NODES, "nodes", nodes)
             for nodes, label in (("1", "one node"), ("2", "two nodes"))]
    return markdown(["Preset", "Library", "Rows", "Error"], rows)


def sections() -> dict[str, Callable[[], str]]:
    return {
        "fitted": fitted_section,
        "shipped": lambda: markdown(
            ["Table", "The preset"],
            [[name, errors(result(f"shipped.{name}"))] for name in SHIPPED + BLACKWELL]),
        "transfers": lambda: markdown(
            ["Table", "From", "Error"],
            [[name, Path(source).name.removesuffix(".yaml"), errors(result(f"transfer.{name}"))]
             for name, source in TRANSFERS.items()]),
        "tpu": tpu_section,
        "collectives": collectives_section,
        "models": lambda: markdown(
            ["Preset", "Chips", "Rows", "The engine's stack", "As shipped"],
            [model_row(preset, is_one) for is_one in (True, False) for preset in ENGINES]),
    }


def plot() -> None:
    figure, panels = plt.subplots(1, 2, figsize=(10, 5), layout="constrained")
    for panel, attends in zip(panels, (False, True)):
        rows = [row for name in TABLES if is_attention(name) == attends
                for row in result(name)["rows"] if row["predicted_us"] is not None]
        measured = [row["measured_us"] for row in rows]
        for key, label, colour in (("roofline_us", "plain roofline", "#bbbbbb"),
                                   ("predicted_us", "xsim, fitted", "#1f5fa8")):
            panel.loglog(measured, [row[key] for row in rows], ".", markersize=3, color=colour,
                         label=label)
        ends = (min(measured) / 2, max(measured) * 2)
        panel.loglog(ends, ends, color="black", linewidth=0.5)
        panel.set(title="Attention" if attends else "Matmul", xlim=ends, ylim=ends,
                  xlabel="measured, µs", ylabel="predicted, µs")
        panel.legend(markerscale=4)
    figure.savefig(ROOT / "docs/accuracy.png", dpi=90, metadata={"Software": None})


def write_sample() -> None:
    """The errors on the few rows that the tests run."""
    lines = ["table,mean_error_pct"]
    for name in TABLES:
        rows = result(name)["rows"]
        mean = statistics.mean(abs(row["error_pct"]) for row in rows[::len(rows) // 8])
        lines.append(f"{name},{mean:.2f}")
    (ROOT / "tests/studies/validate/accuracy_sample.csv").write_text("\n".join(lines) + "\n")


def write() -> None:
    page = ROOT / "docs/accuracy.md"
    text = page.read_text()
    for name, section in sections().items():
        try:
            body = section()
        except FileNotFoundError as missing:
            print(f"the page keeps its figures for {name}: there is no {missing.filename}")
            continue
        text = re.sub(f"(<!-- {name} -->\n).*?(<!-- end -->)", f"\\1{body}\n\\2", text,
                      count=1, flags=re.DOTALL)
        if section is fitted_section:
            plot()
            write_sample()
    page.write_text(text)
