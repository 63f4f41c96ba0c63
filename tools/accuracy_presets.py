"""Fits the presets that have measurements, and rewrites the lines of theirs that say `fitted`."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from accuracy_tables import BLACKWELL, PRESET_FILES, ROOT, SHIPPED, WORK, folder_of, preset_of

ROWS_OF_EACH_TABLE = 64
# A refit must lower the mean error of the even rows that it held out by this share.
LEAST_GAIN = 0.02
FITTED = ["clock", "tensor.command_overhead", "lanes.issue_share", "noc.latency", "dram.tREFI"]
FITTED += [f"stack.{key}_overhead" for key in ("launch", "attention", "quantised", "block")]
FITTED += [f"stack.{key}_instructions" for key in ("result", "score", "cache")]


def xsim(*words: str | Path) -> Any:
    command = [str(ROOT / "build/xsim"), *map(str, words), "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=ROOT)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def setting(machine: Any, key: str) -> str:
    owner, _, name = key.partition(".")
    is_own = owner in ("stack", key)
    entry, name = (machine, key) if is_own else (machine["components"][owner], name)
    return str({**entry["defaults"], **entry["set"]}[name])


def rewrite(preset: str, files: list[str], fitted: Path, keys: list[str]) -> None:
    machine = xsim("describe", fitted)
    for name in files:
        text = (ROOT / name).read_text()
        for key in keys:
            line = rf"^( *{key.rpartition('.')[2]}): [^#\n]*(?=# (fitted|the {preset.upper()}'s))"
            value = setting(machine, key)
            text = re.sub(line, lambda m: f"{m[1]}: {value}".ljust(27) + " ", text, flags=re.M)
        (ROOT / name).write_text(text)


def fit_preset(preset: str) -> None:
    tables = [table for table in SHIPPED + BLACKWELL if preset_of(table) == preset]
    rows = []
    for table in tables:
        header, *all_rows = (folder_of(table) / f"{table}.csv").read_text().splitlines()
        rows += random.Random(1).sample(all_rows[::2], ROWS_OF_EACH_TABLE)
    # A value is fitted only where a line of the preset says that it is.
    text = "".join((ROOT / name).read_text() for name in PRESET_FILES[preset])
    keys = [key for key in FITTED if re.search(rf"\b{key.rpartition('.')[2]}: .*# fitted", text)]
    joint, fitted = WORK / f"{preset}.csv", WORK / f"{preset}.joint.yaml"
    joint.write_text("\n".join([header, *rows]) + "\n")
    free = [word for key in keys for word in ("--free", key)]
    errors = xsim("calibrate", preset, joint, "-j1", "-o", fitted, *free)["held_out"]
    before, after = (errors[when]["mean_error_pct"] for when in ("before", "after"))
    is_better = after < (1 - LEAST_GAIN) * before
    verdict = "rewritten" if is_better else "kept"
    print(f"{preset}: mean {before:.1f}% -> {after:.1f}%, {verdict}", flush=True)
    if is_better:
        rewrite(preset, PRESET_FILES[preset], fitted, keys)
