"""Fits the presets to the measured tables, scores them on other rows, and writes the page."""

import argparse
import json
import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import accuracy_gains
import accuracy_page
import accuracy_serving
from accuracy_files import flags, replace, rewrite, setting, with_errors, xsim
from accuracy_joint import JointFit
from accuracy_tables import (CHIPS, CPU_STACK, CPU_TABLE, DATA, ENGINES, FITS, NETWORK_FILES,
                             NETWORK_KEYS, ROOT, SHIPPED, SLOW, SYSTEMS, TABLES, TPU_ASSUMED,
                             TPU_FREE, TPU_TABLE, TWO_NODES, WORK, chip_of, path_of, preset_of)

Step = tuple[str, Callable[[], None]]
FINISHED = WORK / "finished.txt"


def score(name: str, config: str | Path, table: str, sets: list[str], most: int = 0) -> Any:
    """On the table's odd rows: all, or a seeded sample that has those which the tests run."""
    measurements: list[str | Path] = [path_of(table), "--rows", "odd"]
    header, *rows = path_of(table).read_text().splitlines()
    odd = rows[1::2]
    chosen = list(range(len(odd)))
    if 0 < most < len(odd):
        random.Random(1).shuffle(chosen)
        chosen.sort(key=lambda i: i % (len(odd) // 8) != 0)
        chosen = sorted(chosen[:most])
        measurements = [part := WORK / f"{name}.csv"]
        part.write_text("\n".join([header, *(odd[i] for i in chosen)]) + "\n")
    result = xsim("validate", config, *measurements, "-j1", *flags("--set", sets))
    result["in_tests"] = [i % max(1, len(odd) // 8) == 0 for i in chosen]
    (WORK / f"{name}.json").write_text(json.dumps(result))
    print(f"{name}: median {result['median_error_pct']:.1f}%, "
          f"mean {result['mean_error_pct']:.1f}%", flush=True)
    return result


def score_table(most: int, table: str) -> None:
    def settings(config: str | Path) -> Any:
        machine = xsim("describe", config)
        return machine["defaults"] | machine["set"]

    fit, preset = FITS / f"{table}.yaml", preset_of(table)
    most = 24 if chip_of(table) in SLOW else most
    result = score(table, fit, table, [], most)
    if table in TABLES:
        replace(fit, with_errors(fit.read_text(), result["rows"], measurements=f"{table}.csv"))
    if table in SHIPPED and settings(fit) == settings(preset):
        (WORK / f"shipped.{table}.json").write_text(json.dumps(result))
    elif table in SHIPPED:
        score(f"shipped.{table}", preset, table, [], most)


def score_gains(table: str) -> None:
    result = xsim("validate", preset_of(table), path_of(table), "-j1")
    (WORK / f"gains.{table}.json").write_text(json.dumps(result))


def state_errors(chip: str) -> None:
    rows = [row for table in SHIPPED if preset_of(table) == chip
            for row in accuracy_page.result(f"shipped.{table}")["rows"]]
    preset = ROOT / f"configs/{chip}.yaml"
    replace(preset, with_errors(preset.read_text(), rows, machine=chip))


def copy_values(fit: Path, files: list[str], keys: list[str]) -> None:
    machine = xsim("describe", fit)
    for name in files:
        rewrite(ROOT / name, {key: setting(machine, key) for key in keys})


def fit_chip(chip: str) -> None:
    JointFit(chip).run()


def fit_cpu() -> None:
    xsim("calibrate", preset_of(CPU_TABLE), path_of(CPU_TABLE), "--rows", "even", "-j1",
         "-o", FITS / f"{CPU_TABLE}.yaml", "--set", f"stack={CPU_STACK}")


def fit_collectives(preset: str) -> None:
    def fit_keys(table: Path, keys: list[str], *words: str) -> None:
        config = WORK / f"{table.stem}.yaml"
        xsim("calibrate", preset, table, "-j1", "-o", config, *words)
        copy_values(config, NETWORK_FILES[preset], keys)

    fit_keys(SYSTEMS / f"{preset}_sxm.collectives.csv", NETWORK_KEYS, "--rows", "even")
    if preset == preset_of(TWO_NODES):
        header, *rows = path_of(TWO_NODES).read_text().splitlines()
        nodes = header.split(",").index("nodes")
        across = WORK / "two_nodes.csv"
        across.write_text("\n".join([header, *(row for row in rows[::2]
                                               if row.split(",")[nodes] != "1")]) + "\n")
        fit_keys(across, ["link.network_latency"], "--free", "link.network_latency")


def score_collectives(preset: str) -> None:
    score(f"collectives.{preset}", preset, f"{preset}_sxm.collectives", [])
    if preset == preset_of(TWO_NODES):
        score(TWO_NODES, preset, TWO_NODES, [])


def fit_models(preset: str) -> None:
    stack, files = ENGINES[preset]
    config = FITS / f"{preset}.models.yaml"
    xsim("calibrate", preset, DATA / "llm_end_to_end.csv", "--rows", "even", "-j1", "-o", config,
         "--set", f"stack={stack}", "--free", "stack.step_overhead=0us..5ms")
    copy_values(config, files, ["stack.step_overhead"])


def score_models(preset: str) -> None:
    score(f"models.{preset}", FITS / f"{preset}.models.yaml", "llm_end_to_end", [])


def fit_tpu() -> None:
    xsim("calibrate", "tpu-v4", TPU_TABLE, "--rows", "even", "-j1",
         "-o", FITS / f"{TPU_TABLE.stem}.yaml", *flags("--set", TPU_ASSUMED),
         *flags("--free", TPU_FREE))


def score_tpu() -> None:
    table = TPU_TABLE.stem
    score("tpu.shipped", "tpu-v4", table, [])
    score("tpu.assumed", "tpu-v4", table, TPU_ASSUMED)
    score("tpu.fitted", FITS / f"{table}.yaml", table, [])


def stages(scored_rows: int = 0) -> list[list[Step]]:
    """Each stage needs those before it. Its own steps are independent."""
    def each(prefix: str, action: Callable[[str], None], names: Any) -> list[Step]:
        return [(f"{prefix}.{name}", partial(action, name)) for name in names]

    # The other NVIDIA chips and their stacks extend the A100's, and the B200's the H100's.
    return [each("fit", fit_chip, ["a100", "mi300x"]) +
            [("fit.cpu", fit_cpu), ("fit.tpu", fit_tpu)],
            each("fit", fit_chip, ["h100", "t4", "rtx-pro-6000"]),
            each("fit", fit_chip, ["b200"]),
            each("fit.collectives", fit_collectives, NETWORK_FILES),
            each("fit.models", fit_models, ENGINES),
            each("fit.serving", accuracy_serving.fit, accuracy_serving.FITS),
            each("score.serving", accuracy_serving.score, accuracy_serving.TABLES) +
            each("score.gains", score_gains, accuracy_gains.TABLES) +
            each("score", partial(score_table, scored_rows), [*TABLES, CPU_TABLE]) +
            [("score.tpu", score_tpu)] +
            each("score.collectives", score_collectives, NETWORK_FILES) +
            each("score.models", score_models, ENGINES),
            each("state", state_errors, CHIPS)]


def run_step(step: Step) -> None:
    name, action = step
    action()
    with FINISHED.open("a") as finished:
        print(name, file=finished)


def main() -> None:
    names = [name for stage in stages() for name, _ in stage]
    parser = argparse.ArgumentParser(description=__doc__, prog="./dev accuracy",
                                     epilog=f"The steps are {', '.join(names)}.")
    parser.add_argument("--jobs", type=int, default=2, help="steps that run at once")
    parser.add_argument("--only", nargs="*", metavar="START", default=[""],
                        help="run only the steps whose names start so, such as fit.h100 or score")
    parser.add_argument("--rows", type=int, default=0, metavar="N",
                        help="score at most so many of a kernel table's odd rows; default: all")
    parser.add_argument("--resume", action="store_true",
                        help="skip the steps that the last run finished")
    options = parser.parse_args()
    for start in options.only:
        if not any(name.startswith(start) for name in names):
            parser.error(f"no step starts with {start}; --help lists them")
    if not DATA.is_dir() or not SYSTEMS.is_dir():
        parser.error("the measurements are not in ../shared/silicon and ../shared/systems")
    WORK.mkdir(parents=True, exist_ok=True)
    finished = FINISHED.read_text() if options.resume and FINISHED.exists() else ""
    FINISHED.write_text(finished)
    with ThreadPoolExecutor(options.jobs) as pool:
        for stage in stages(options.rows):
            list(pool.map(run_step, [step for step in stage if step[0] not in finished.split()
                                     and step[0].startswith(tuple(options.only))]))
    accuracy_page.write()


if __name__ == "__main__":
    main()
