"""Fits each engine's host costs to even rows of the serving tables, and scores the odd ones."""

import csv
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from accuracy_files import rewrite, xsim
from accuracy_tables import ROOT, SYSTEMS, WORK

# Step costs are kept, so that tables of one model share them.
CACHED = ["--cache", str(ROOT / "build/serving-cache"), "-j1"]


class Table(NamedTuple):
    """`settings` are those that the table lacks, and its source states or implies."""
    name: str
    machine: str
    label: str
    settings: dict[str, str] = {}
    has_consistent_ttft: bool = False

    @property
    def path(self) -> Path:
        return SYSTEMS / f"{self.name}.csv"


CLIENT = {"length_ratio": "0.8"}
LLAMA_70B = Table("h100_sxm.serving_llama70b", "h100", "Llama-3.3-70B, vLLM",
                  {**CLIENT, "kv_dtype": "fp8"}, True)
# Its flags are unknown. Its even rows' TTFT shows the smaller of vLLM's two default budgets.
VLLM = Table("h100_sxm.serving_vllm_sweep", "h100", "Qwen3-32B, vLLM",
             {"max_step_tokens": "2048"}, True)
SGLANG = Table("h100_sxm.serving_sglang_sweep", "h100", "Qwen3-32B, SGLang")
TRTLLM = Table("h100_sxm.serving_trtllm_sweep", "h100", "Llama-3.1-8B and Qwen3-32B, TensorRT-LLM")
CLIENTS = [LLAMA_70B, VLLM, SGLANG, TRTLLM,
           Table("h100_sxm.serving_moe", "h100", "gpt-oss-120b, vLLM", CLIENT),
           Table("h100_sxm.serving_trtllm_moe_sweep", "h100", "Qwen3-235B-A22B, TensorRT-LLM")]
OFFLINE = Table("h100_sxm.trtllm_offline", "h100", "TensorRT-LLM", {"kv_dtype": "fp8"})
REPLAYS = [Table("rtx4090.replay_llama8b", "rtx4090", "`rtx4090`"),
           Table("rtx_pro_6000.replay_llama8b", "rtx-pro-6000", "`rtx-pro-6000`")]
TABLES = {table.name: table for table in [*CLIENTS, OFFLINE, *REPLAYS]}
FITS = {"vllm": [LLAMA_70B, VLLM], "sglang": [SGLANG], "trtllm": [TRTLLM]}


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


def fit(engine: str) -> None:
    joined = WORK / f"{engine}.csv"
    join_tables(FITS[engine], joined)
    path = ROOT / f"configs/engines/{engine}.yaml"
    free = [f"--free=stack.{key}" for key in re.findall(r"(\w+):.*# fitted", path.read_text())]
    result = xsim("calibrate", FITS[engine][0].machine, joined, "--rows", "even", *free, *CACHED,
                  "-o", WORK / f"fitted-{engine}.yaml")
    rewrite(path, {key: f"{seconds * 1e6:.1f} us" for key, seconds in result["fitted_s"].items()})


def score(name: str) -> None:
    table = TABLES[name]
    sets = [f"--set={'' if key == 'kv_dtype' else 'serving.'}{key}={value}"
            for key, value in table.settings.items()]
    # No fit sees a replay, so all of it is held out.
    result = xsim("validate", table.machine, table.path, *sets, *CACHED,
                  "--rows", "all" if table in REPLAYS else "odd")
    (WORK / f"{name}.json").write_text(json.dumps(result))


def groups_of(table: Table) -> dict[str, Any]:
    """Its scores, by metric."""
    groups = json.loads((WORK / f"{table.name}.json").read_text())["groups"]
    return {group["metric"]: group for group in groups}
