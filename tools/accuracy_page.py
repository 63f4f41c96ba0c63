"""Writes the figures of the two pages of accuracy, between their markers, and the plot."""

import json
import re
import statistics
from collections.abc import Callable
from itertools import compress
from typing import Any

import matplotlib.pyplot as plt

import accuracy_gains as gains
import accuracy_serving as serving
from accuracy_tables import (CPU_TABLE, DATA, ENGINES, KERNELS_ONLY, LIBRARIES, NETWORK_FILES, ROOT,
                             SHIPPED, TABLES, TWO_NODES, WORK, kind_of, path_of, preset_of)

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


def gains_section() -> str:
    curves = {preset_of(table): gains.curves_of(result(f"gains.{table}")["rows"])
              for table in gains.TABLES}
    shapes = sorted({curve.shape for some in curves.values() for curve in some},
                    key=lambda shape: (len(shape), shape))
    ends: dict[str, dict[str, str]] = {}
    for preset, some in curves.items():
        for curve in filter(gains.Curve.falls, some):
            ends.setdefault(f"{preset}, {curve.dtype}", {})[curve.shape] = gains.ends_text(curve)
    return (markdown(["Preset", "Curves", "That fall", "Within 1.5 times", "Median factor",
                      "Mean regret"],
                     [[preset, *gains.summary_row(some)] for preset, some in curves.items()]) +
            "\n\n" + markdown(["Predicted for measured m, by n × k", *shapes],
                              [[name, *(own.get(shape, "") for shape in shapes)]
                               for name, own in ends.items()]))


def sections() -> dict[str, Callable[[], str]]:
    return {
        "fitted": fitted_section,
        "predicted": predicted_section,
        "gains": gains_section,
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


def serving_cells(group: Any, *kinds: str) -> list[str]:
    formats = {"median_error": ".1f", "bias": "+.1f", "worst_error": ".0f"}
    return [f"{group[f'{kind}_pct']:{formats[kind]}}%".replace("-", "−") for kind in kinds]


def serving_section() -> str:
    spread = ("median_error", "bias", "worst_error")
    clients = [[table.label, str(groups["tpot_s.mean"]["rows_run"]),
                *serving_cells(groups["tpot_s.mean"], *spread),
                *serving_cells(groups["ttft_s.mean"], *spread[:2])]
               for table in serving.CLIENTS for groups in [serving.groups_of(table)]]
    offline = [[serving.OFFLINE.label, str(group["rows_run"]), *serving_cells(group, *spread)]
               for group in serving.groups_of(serving.OFFLINE).values()]
    replays = [[table.label, *(serving_cells(serving.groups_of(table)[f"{name}_s.mean"], "bias")[0]
                               for name in ("tpot", "latency", "ttft"))]
               for table in serving.REPLAYS]
    return "\n\n".join([
        markdown(["Table", "Rows", "TPOT: median", "Bias", "Worst", "TTFT: median", "Bias"],
                 clients),
        markdown(["Offline throughput", "Rows", "Median", "Bias", "Worst"], offline),
        markdown(["Replay of 300 requests in vLLM", "Mean TPOT", "Mean latency", "Mean TTFT"],
                 replays)])


def fill_in(name: str, parts: dict[str, Callable[[], str]]) -> None:
    page = ROOT / "docs" / name
    text = page.read_text()
    for marker, section in parts.items():
        try:
            body = section()
        except FileNotFoundError as missing:
            print(f"{name} keeps its figures for {marker}: there is no {missing.filename}")
            continue
        text = re.sub(f"(<!-- {marker} -->\n).*?(<!-- end -->)", f"\\1{body}\n\\2", text,
                      count=1, flags=re.DOTALL)
        if section is fitted_section:
            plot()
            write_sample()
    page.write_text(text)


def write() -> None:
    fill_in("accuracy.md", sections())
    fill_in("serving-accuracy.md", {"serving": serving_section})
