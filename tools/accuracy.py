"""Fits a config to each measured table, scores it on other rows, and writes docs/accuracy.md."""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

import accuracy_page
from accuracy_presets import fit_preset, rewrite, setting, xsim
from accuracy_tables import (BLACKWELL, DATA, ENGINES, FITS, NETWORK_FILES, NETWORK_KEYS,
                             PRESET_FILES, SHIPPED, SYSTEMS, TABLES, TPU_ASSUMED, TPU_FREE,
                             TPU_TABLE, TRANSFERS, TWO_NODES, WORK, folder_of, preset_of)

# What a fit carries from one GPU to another, besides the clock's share of the boost clock.
CARRIED = [f"stack.{key}_overhead" for key in ("launch", "op", "attention", "quantised", "block")]
CARRIED += ["stack.result_instructions", "stack.score_instructions", "stack.cache_instructions",
            "tensor.command_overhead", "lanes.command_overhead", "lanes.issue_share",
            "noc.latency", "dram.tREFI"]


def set_flags(sets: list[str]) -> list[str]:
    return [word for change in sets for word in ("--set", change)]


def score(name: str, config: str | Path, table: str, sets: list[str], folder: Path = DATA) -> None:
    result = xsim("validate", config, folder / f"{table}.csv", "--rows", "odd", "-j1",
                  *set_flags(sets))
    (WORK / f"{name}.json").write_text(json.dumps(result))
    print(f"{name}: median {result['median_error_pct']:.1f}%, "
          f"mean {result['mean_error_pct']:.1f}%", flush=True)


def score_preset(table: str) -> None:
    score(f"shipped.{table}", preset_of(table), table, [], folder_of(table))


def fitted_values(config: Path) -> list[str]:
    fitted = yaml.safe_load(config.read_text())
    sets = [f"clock={fitted['clock']}"] if "clock" in fitted else []
    for owner, values in {"stack": fitted["stack"], **fitted.get("components", {})}.items():
        sets += [f"{owner}.{key}={value}" for key, value in values.items() if key != "extends"]
    return sets


def fit(table: str, is_warm: bool) -> None:
    config = FITS / f"{table}.yaml"
    sets = [f"stack={TABLES[table].stack}", *(fitted_values(config) if is_warm else [])]
    xsim("calibrate", preset_of(table), DATA / f"{table}.csv", "--rows", "even", "-j1",
         "-o", config, *set_flags(sets))
    score(table, config, table, [])


def transfer(source: str, table: str) -> None:
    fitted = xsim("describe", source)
    target = xsim("describe", preset_of(table))
    hertz = target["boost_clock_hz"] * fitted["clock_hz"] / fitted["boost_clock_hz"]
    sets = [f"stack={TABLES[table].stack}", f"clock={hertz / 1e6:.0f}MHz"]
    sets += [f"{key}={setting(fitted, key)}" for key in CARRIED]
    score(f"transfer.{table}", preset_of(table), table, sets)


def fit_collectives(preset: str) -> None:
    def fit_keys(table: Path, keys: list[str], *flags: str) -> None:
        config = WORK / f"{table.stem}.yaml"
        xsim("calibrate", preset, table, "-j1", "-o", config, *flags)
        rewrite(preset, NETWORK_FILES[preset], config, keys)

    fit_keys(SYSTEMS / f"{preset}_sxm.collectives.csv", NETWORK_KEYS, "--rows", "even")
    if preset == preset_of(TWO_NODES):
        header, *rows = (SYSTEMS / f"{TWO_NODES}.csv").read_text().splitlines()
        nodes = header.split(",").index("nodes")
        across = WORK / "two_nodes.csv"
        across.write_text("\n".join([header, *(row for row in rows[::2]
                                               if row.split(",")[nodes] != "1")]) + "\n")
        fit_keys(across, ["link.network_latency"], "--free", "link.network_latency")
    score_collectives(preset)


def score_collectives(preset: str) -> None:
    score(f"collectives.{preset}", preset, f"{preset}_sxm.collectives", [], SYSTEMS)
    if preset == preset_of(TWO_NODES):
        score(TWO_NODES, preset, TWO_NODES, [], SYSTEMS)


def fit_models(preset: str) -> None:
    stack, files = ENGINES[preset]
    config = FITS / f"{preset}.models.yaml"
    xsim("calibrate", preset, DATA / "llm_end_to_end.csv", "--rows", "even", "-j1", "-o", config,
         "--set", f"stack={stack}", "--free", "stack.step_overhead=0us..5ms")
    rewrite(preset, files, config, ["stack.step_overhead"])
    score_models(preset)


def score_models(preset: str) -> None:
    score(f"models.{preset}", FITS / f"{preset}.models.yaml", "llm_end_to_end", [])
    score(f"shipped.models.{preset}", preset, "llm_end_to_end", [])


def fit_tpu() -> None:
    xsim("calibrate", "tpu-v4", TPU_TABLE, "--rows", "even", "-j1",
         "-o", FITS / f"{TPU_TABLE.stem}.yaml", *set_flags(TPU_ASSUMED),
         *[word for key in TPU_FREE for word in ("--free", key)])
    score_tpu()


def score_tpu() -> None:
    table, folder = TPU_TABLE.stem, TPU_TABLE.parent
    score("tpu.shipped", "tpu-v4", table, [], folder)
    score("tpu.assumed", "tpu-v4", table, TPU_ASSUMED, folder)
    score("tpu.fitted", FITS / f"{table}.yaml", table, [], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, prog="./dev accuracy")
    parser.add_argument("--jobs", type=int, default=2, help="fits that run at once")
    parser.add_argument("--only", nargs="*", metavar="PART",
                        help="redo only these: a table, presets, shipped, transfers, "
                             "collectives, models or tpu; or scores, which scores every table "
                             "again without a new fit")
    parser.add_argument("--warm", action="store_true",
                        help="start each table's fit from its present values, not the preset's")
    options = parser.parse_args()
    known = [*TABLES, "presets", "shipped", "transfers", "collectives", "models", "tpu"]
    parts = known if options.only is None else options.only
    if unknown := [part for part in parts if part not in [*known, "scores"]]:
        parser.error(f"unknown part {unknown[0]}; choose from {', '.join(known)}")
    if not DATA.is_dir():
        parser.error("the measurements are not in ../shared/silicon")
    WORK.mkdir(parents=True, exist_ok=True)
    FITS.mkdir(exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        if "presets" in parts:
            list(pool.map(fit_preset, PRESET_FILES))
        if "shipped" in parts:
            list(pool.map(score_preset, SHIPPED + BLACKWELL))
        list(pool.map(lambda each: fit(each, options.warm),
                      [part for part in parts if part in TABLES]))
        if "scores" in parts:
            list(pool.map(lambda each: score(each, FITS / f"{each}.yaml", each, []), TABLES))
            list(pool.map(score_collectives, NETWORK_FILES))
            list(pool.map(score_models, ENGINES))
            score_tpu()
        if "transfers" in parts:
            list(pool.map(transfer, TRANSFERS.values(), TRANSFERS.keys()))
        if "collectives" in parts:
            list(pool.map(fit_collectives, NETWORK_FILES))
        if "models" in parts:
            list(pool.map(fit_models, ENGINES))
        if "tpu" in parts:
            fit_tpu()
    accuracy_page.write()


if __name__ == "__main__":
    main()
