"""Fits each engine's host costs to even rows of the serving tables, and scores the odd ones.

Usage: accuracy_serving.py [--fit] [TABLE ...]. It prints the table of docs/serving-accuracy.md.
With --fit it first rewrites the fitted values in configs/engines. Step costs are kept in
build/serving-cache, so a run that was stopped goes on from there.
"""

import argparse
import csv
import json
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SYSTEMS = ROOT.parent / "shared" / "systems"
WORK = ROOT / "build" / "serving-cache"


class Table(NamedTuple):
    """`settings` are those that the table lacks, and its source states or implies."""
    name: str
    machine: str
    settings: dict[str, str] = {}
    has_consistent_ttft: bool = False

    @property
    def path(self) -> Path:
        return SYSTEMS / f"{self.name}.csv"


CLIENT = {"length_ratio": "0.8"}
LLAMA_70B = Table("h100_sxm.serving_llama70b", "h100", {**CLIENT, "kv_dtype": "fp8"}, True)
# Its flags are unknown. Its even rows' TTFT shows the smaller of vLLM's two default budgets.
VLLM = Table("h100_sxm.serving_vllm_sweep", "h100", {"max_step_tokens": "2048"}, True)
SGLANG = Table("h100_sxm.serving_sglang_sweep", "h100")
TRTLLM = Table("h100_sxm.serving_trtllm_sweep", "h100")
REPLAYS = [Table("rtx4090.replay_llama8b", "rtx4090"),
           Table("rtx_pro_6000.replay_llama8b", "rtx-pro-6000")]
TABLES = [*REPLAYS, LLAMA_70B, VLLM, SGLANG, TRTLLM,
          Table("h100_sxm.trtllm_offline", "h100", {"kv_dtype": "fp8"}),
          Table("h100_sxm.serving_moe", "h100", CLIENT),
          Table("h100_sxm.serving_trtllm_moe_sweep", "h100"),
          Table("serving_disagg", "b200", {**CLIENT, "kv_dtype": "fp8"})]
FITS = {"vllm": [LLAMA_70B, VLLM], "sglang": [SGLANG], "trtllm": [TRTLLM]}
REPLAY_METRICS = ["tpot_s.mean", "latency_s.mean", "ttft_s.mean"]


def xsim(*words: object) -> Any:
    command = [str(ROOT / "build" / "xsim"), *map(str, words), "--cache", str(WORK), "-j1"]
    return json.loads(subprocess.run([*command, "--format", "json"], check=True, text=True,
                                     stdout=subprocess.PIPE).stdout)


def join_tables(tables: list[Table], path: Path) -> None:
    """Writes the tables as one, with their settings as columns. Even rows stay even."""
    rows: list[dict[str, str]] = []
    for table in tables:
        rows += rows[-2:-1] if len(rows) % 2 else []
        with table.path.open(newline="") as file:
            rows += [{**row, **table.settings,
                      "ttft_ms": row["ttft_ms"] if table.has_consistent_ttft else ""}
                     for row in csv.DictReader(file)]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, sorted({column for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)


def fit(engine: str, tables: list[Table]) -> None:
    joined = WORK / f"{engine}.csv"
    join_tables(tables, joined)
    path = ROOT / "configs" / "engines" / f"{engine}.yaml"
    text = path.read_text()
    free = [f"--free=stack.{key}" for key in re.findall(r"(\w+):.*# fitted", text)]
    result = xsim("calibrate", tables[0].machine, joined, "--rows", "even", *free,
                  "-o", WORK / f"fitted-{engine}.yaml")
    for key, seconds in result["fitted_s"].items():
        line = f"{key.removeprefix('stack.')}: {seconds * 1e6:.1f} us"
        text = re.sub(rf"{line.split()[0]}.*# fitted", f"{line:29} # fitted", text)
    path.write_text(text)


def score(table: Table) -> None:
    sets = [f"--set={'' if key == 'kv_dtype' else 'serving.'}{key}={value}"
            for key, value in table.settings.items()]
    # No fit sees a replay, so all of it is held out.
    is_replay = table in REPLAYS
    result = xsim("validate", table.machine, table.path, "--rows", "all" if is_replay else "odd",
                  *sets)
    (WORK / f"{table.name}.json").write_text(json.dumps(result))
    for group in result["groups"]:
        metric = group["metric"]
        if is_replay and metric not in REPLAY_METRICS:
            continue
        rows = sum(row["metric"] == metric for row in result["rows"])
        print(f"| `{table.name}` | `{metric}` | {group['rows_run']} of {rows} "
              f"| {group['median_error_pct']:.1f}% | {group['bias_pct']:+.1f}% "
              f"| {group['worst_error_pct']:.0f}% |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("tables", nargs="*", help="Parts of the tables' names; default: all")
    arguments = parser.parse_args()
    chosen = [table for table in TABLES
              if any(part in table.name for part in arguments.tables or [""])]
    WORK.mkdir(parents=True, exist_ok=True)
    for engine, tables in FITS.items():
        if arguments.fit and any(table in chosen for table in tables):
            fit(engine, tables)
    print("| Table | Metric | Rows | Median | Bias | Worst |\n|---|---|--:|--:|--:|--:|")
    for table in chosen:
        score(table)


if __name__ == "__main__":
    main()
