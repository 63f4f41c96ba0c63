"""Writes the figures of docs/accuracy.md, between its markers, and its plot."""

import json
import re
import statistics
from collections.abc import Callable
from itertools import compress
from typing import Any

import matplotlib.pyplot as plt

from accuracy_tables import (CPU_TABLE, DATA, ENGINES, KERNELS_ONLY, LIBRARIES, NETWORK_FILES, ROOT,
                             SHIPPED, TABLES, TWO_NODES, WORK, kind_of, path_of)

ALL_TABLES = sorted([*TABLES, CPU_TABLE])


def result(name: str) -> Any:
    return json.loads((WORK / f"{name}.json").read_text())


def is_scored(name: str) -> bool:
    return (WORK / f"{name}.json").exists()


def errors(summary: Any) -> str:
    return f"{summary['median_error_pct']:.1f} / {summary['mean_error_pct']:.1f}"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rule, *rows])


def errors_of(rows: list[Any]) -> list[str]:
    sizes = [abs(row["error_pct"]) for row in rows]
    return [str(len(sizes)), f"{statistics.median(sizes):.1f} / {statistics.mean(sizes):.1f}"]


def fitted_section() -> str:
    medians: dict[str, list[float]] = {}
    for name in ALL_TABLES:
        if path_of(name).parent == DATA:
            medians.setdefault(kind_of(name), []).append(result(name)["median_error_pct"])
    summary = [[kind, f"{statistics.median(values):.1f}", f"{max(values):.1f}"]
               for kind, values in medians.items()]
    rows = [[name, *errors_of(result(name)["rows"]),
             errors(result(f"shipped.{name}")) if name in SHIPPED else "",
             errors(result(name)["roofline"])] if is_scored(name)
            else [name, "0", "not scored", "", ""] for name in ALL_TABLES]
    return (markdown(["Tables in `../shared/silicon`", "Median of their medians", "Worst median"],
                     summary) + "\n\n" +
            markdown(["Table", "Rows", "Its own stack", "The preset's", "Roofline"], rows))


def predicted_section() -> str:
    rows = result(f"shipped.{KERNELS_ONLY}")["rows"]
    return markdown(["`h200`", "Rows", "Error"],
                    [[dtype, *errors_of([row for row in rows if row["dtype"] == dtype])]
                     for dtype in ("bf16", "fp8")])


def model_row(preset: str, is_one_chip: bool) -> list[str]:
    sizes = [abs(row["error_pct"]) for row in result(f"models.{preset}")["rows"]
             if (int(row["tensor_parallel"]) == 1) == is_one_chip]
    return [preset, "one" if is_one_chip else "several", str(len(sizes)),
            f"{statistics.median(sizes):.1f} / {max(sizes):.1f}"]


def tpu_section() -> str:
    configs = {"shipped": "`tpu-v4`", "assumed": "One core, and one copy of each tile",
               "fitted": "The same, fitted"}
    return markdown(["Config", "Error"],
                    [[label, errors(result(f"tpu.{name}"))] for name, label in configs.items()])


def collective_row(labels: list[str], name: str, column: str, value: str) -> list[str]:
    return [*labels, *errors_of([row for row in result(name)["rows"] if str(row[column]) == value])]


def collectives_section() -> str:
    rows = [collective_row([preset, library], f"collectives.{preset}", "library", library)
            for preset in NETWORK_FILES for library in LIBRARIES]
    rows += [collective_row(["h100", f"nccl in Vidur, {label}"], TWO_NODES, "nodes", nodes)
             for nodes, label in (("1", "one node"), ("2", "two nodes"))]
    return markdown(["Preset", "Library", "Rows", "Error"], rows)


def sections() -> dict[str, Callable[[], str]]:
    return {
        "fitted": fitted_section,
        "predicted": predicted_section,
        "tpu": tpu_section,
        "collectives": collectives_section,
        "models": lambda: markdown(
            ["Preset", "Chips", "Rows", "Error"],
            [model_row(preset, is_one) for is_one in (True, False) for preset in ENGINES]),
    }


def plot() -> None:
    figure, panels = plt.subplots(1, 3, figsize=(13.5, 4.5), layout="constrained")
    for panel, kind in zip(panels, ("Matmul", "Attention", "Experts")):
        rows = [row for name in ALL_TABLES if kind_of(name) == kind and is_scored(name)
                for row in result(name)["rows"] if row["predicted_us"] is not None]
        measured = [row["measured_us"] for row in rows]
        for key, label, colour in (("roofline_us", "plain roofline", "#bbbbbb"),
                                   ("predicted_us", "xsim, fitted", "#1f5fa8")):
            panel.loglog(measured, [row[key] for row in rows], ".", markersize=3, color=colour,
                         label=label)
        ends = (min(measured) / 2, max(measured) * 2)
        panel.loglog(ends, ends, color="black", linewidth=0.5)
        panel.set(title=kind, xlim=ends, ylim=ends,
                  xlabel="measured, µs", ylabel="predicted, µs")
        panel.legend(markerscale=4)
    figure.savefig(ROOT / "docs/accuracy.png", dpi=75, metadata={"Software": None})


def write_sample() -> None:
    """The errors on the few rows that the tests run."""
    lines = ["table,mean_error_pct"]
    for name in (name for name in ALL_TABLES if path_of(name).parent == DATA):
        rows = compress(result(name)["rows"], result(name)["in_tests"])
        mean = statistics.mean(abs(row["error_pct"]) for row in rows)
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
