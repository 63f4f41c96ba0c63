"""Fits one chip's hardware values to all its tables at once, with a stack for each table.

Each round simulates some even rows of every table, with their slopes (`xsim validate --vary`).
A robust least-squares step on those linear models then moves all values together.
"""

import json
import random
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import least_squares

from accuracy_files import fitted_line, flags, replace, rewrite, setting, xsim
from accuracy_knobs import HARDWARE, STACK, Knob
from accuracy_tables import (FITS, KERNELS_ONLY, ROOT, SLOW, TABLES, WORK, chip_of, path_of,
                             preset_of)

# For each round: which sample of the rows it takes, and how far it may move a position. Slopes
# cost most of the time, so they are taken once for each sample, over half of that distance.
ROUNDS = [(0, 0.4), (1, 0.3), (0, 0.2), (1, 0.15)]
# An earlier round's rows count this much less, since they were simulated further away.
FADING = 0.6
# About what two software stacks differ by on one chip. Larger errors pull no harder.
NOISE = 0.04
# Moving a value across its range costs as much as this error in one row.
PULL = 0.2
# The `gemv_rows` of the stacks that have an `integer_overhead`.
GEMV_ROWS = 4

# A value is known by its dotted key and its table, which is empty for the hardware.
Name = tuple[str, str]


class Row(NamedTuple):
    measured: float
    predicted: float
    # For each value: its position in that round, and the time for its whole range.
    slopes: dict[Name, tuple[float, float]]
    round: int


def knob_of(name: Name) -> Knob:
    return STACK[name[0].removeprefix("stack.")] if name[1] else HARDWARE[name[0]]


def charge(key: str, row: Any) -> float | None:
    """How often a row pays one of the host's overheads; None for any other key."""
    weights = str(row.get("weight_dtype", row.get("dtype")))
    charges = {"op": True, "attention": True, "fp8": row.get("dtype") == "fp8",
               "quantised": weights not in ("fp32", "fp16", "bf16"),
               "integer": weights in ("int4", "int8") and int(row["m"]) > GEMV_ROWS}
    paid = charges.get(key.removeprefix("stack.").removesuffix("_overhead"))
    return None if paid is None else float(paid)


def bears_on(key: str, table: str) -> bool:
    """Spares the slopes of the unit that a table does not multiply on."""
    on_lanes = "torch" in table or "deepbench" in table
    if key in ("lanes.command_overhead", "lanes.mac_energy"):
        return on_lanes
    is_of_arrays = key.startswith("tensor.") or key == "lanes.issue_share"
    return not is_of_arrays or not on_lanes or table.endswith("deepbench_train")


def even_rows(table: str, sample: int) -> Path:
    header, *rows = path_of(table).read_text().splitlines()
    even = random.Random(1).sample(rows[::2], len(rows[::2]))
    size = 12 if chip_of(table) in SLOW else 32
    chosen = {even[i % len(even)] for i in range(sample * size, (sample + 1) * size)}
    path = WORK / f"{table}.sample{sample}.csv"
    path.write_text("\n".join([header, *sorted(chosen)]) + "\n")
    return path


class JointFit:
    def __init__(self, chip: str) -> None:
        self.preset = ROOT / f"configs/{chip}.yaml"
        self.tables = [table for table in TABLES if chip_of(table) == chip]
        self.samples: dict[tuple[str, int], list[Row]] = {}
        self.values: dict[Name, str] = {}
        for key in HARDWARE:
            if line := fitted_line(self.preset.read_text(), key):
                self.values[key, ""] = line[2]
        for table in self.tables:
            if not (FITS / f"{table}.yaml").exists():
                self.write_fit(table)
            machine = xsim("describe", FITS / f"{table}.yaml")
            for key in TABLES[table].keys:
                self.values[f"stack.{key}", table] = setting(machine, f"stack.{key}")

    def position(self, name: Name) -> float:
        return knob_of(name).position_of(self.values[name])

    def values_of(self, table: str) -> dict[str, str]:
        return {key: text for (key, owner), text in self.values.items() if owner == table}

    def write_fit(self, table: str) -> None:
        lines = [f"extends: {TABLES[table].stack}"]
        lines += [f"{key.removeprefix('stack.')}: {text}"
                  for key, text in self.values_of(table).items()]
        replace(FITS / f"{table}.yaml",
                f"# The stack that fits the even rows of {table}.csv.\nversion: 1\n"
                f"extends: {preset_of(table)}\nstack:\n" + "".join(f"  {each}\n" for each in lines))

    def write(self) -> None:
        rewrite(self.preset, self.values_of(""))
        for table in self.tables:
            self.write_fit(table)
            if stack := TABLES[table].copies_to:
                rewrite(ROOT / f"configs/stacks/{stack}.yaml", self.values_of(table))

    def measure(self, table: str, number: int) -> None:
        sample, reach = ROUNDS[number]
        known = self.samples.get((table, sample))
        stride = reach / 2
        names = [name for name in self.values if name[1] == table or
                 (not name[1] and table != KERNELS_ONLY and bears_on(name[0], table))]
        probes = {}
        for name in names:
            if not (known and name in known[0].slopes) and charge(name[0], {}) is None:
                moved = self.position(name) + (stride if self.position(name) < 0.7 else -stride)
                probes[name] = knob_of(name).text_at(moved, self.values[name])
        result = xsim("validate", FITS / f"{table}.yaml", even_rows(table, sample), "-j1",
                      *flags("--vary", [f"{key}={text}" for (key, _), text in probes.items()]))
        (WORK / f"{table}.round{number}.json").write_text(json.dumps(result))
        print(f"{table}, round {number + 1}: median {result['median_error_pct']:.1f}%, "
              f"mean {result['mean_error_pct']:.1f}%", flush=True)
        rows = self.samples[table, sample] = []
        for i, row in enumerate(result["rows"]):
            slopes = {name: known[i].slopes[name][1] if known and name in known[i].slopes
                      else knob_of(name).high * (charge(name[0], row) or 0) for name in names}
            for index, (name, text) in enumerate(probes.items(), 1):
                distance = knob_of(name).position_of(text) - self.position(name)
                slopes[name] = (row[f"change_{index}_us"] or 0) / distance
            rows.append(Row(row["measured_us"], row["predicted_us"],
                            {name: (self.position(name), slopes[name]) for name in names}, number))

    def step(self, number: int) -> None:
        reach = ROUNDS[number][1]
        rows = [row for sample in self.samples.values() for row in sample]
        names = list(self.values)
        now = np.array([self.position(name) for name in names])
        anchors, slopes = np.array([[row.slopes.get(name, (0, 0)) for name in names]
                                    for row in rows]).transpose(2, 0, 1)
        measured = np.array([row.measured for row in rows])
        predicted = np.array([row.predicted for row in rows])
        weights = np.array([FADING ** (number - row.round) for row in rows])

        def residuals(point: Any) -> Any:
            times = predicted + (slopes * (point - anchors)).sum(axis=1)
            errors = np.log(np.maximum(times, predicted / 10) / measured)
            losses = 2 * NOISE * (np.hypot(errors, NOISE) - NOISE)
            return np.concatenate([np.sign(errors) * np.sqrt(weights * losses),
                                   PULL * (point - now)])

        # The host's overheads only add to a time, so their slopes hold everywhere.
        reaches = np.array([reach if charge(key, {}) is None else 1 for key, _ in names])
        bounds = (np.maximum(0, now - reaches), np.minimum(1, now + reaches))
        best = least_squares(residuals, np.clip(now, 0.01, 0.99), bounds=bounds).x
        for name, position in zip(names, best):
            self.values[name] = knob_of(name).text_at(position, self.values[name])

    def run(self) -> None:
        for number in range(len(ROUNDS)):
            for table in self.tables:
                self.measure(table, number)
            self.step(number)
            self.write()
