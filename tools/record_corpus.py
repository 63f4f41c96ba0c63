"""Keeps all that each run of tests/corpus/runs.txt prints and writes, for `diff -r`."""

import argparse
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "tests/corpus"


def expand(line: str) -> list[str]:
    """One run for each choice in `{a|b}`."""
    choice = re.search(r"\{(.*?)\}", line)
    if choice is None:
        return [line]
    return [run for word in choice[1].split("|")
            for run in expand(line[:choice.start()] + word + line[choice.end():])]


def read_runs() -> list[str]:
    lines = (CORPUS / "runs.txt").read_text().splitlines()
    return [run for line in lines if line and not line.startswith("#") for run in expand(line)]


def record(program: Path, run: str, output: Path) -> bool:
    """Returns whether each command succeeded, or failed if it is marked with `!`."""
    folder = output / re.sub(r"[^\w.=]+", "-", run).strip("-")[:200]
    folder.mkdir()
    # Links keep the checkout's path out of the results.
    links = {folder / "in": CORPUS, folder / "stored": ROOT / "tests/formats",
             folder / "traces": ROOT / "traces"}
    for link, target in links.items():
        link.symlink_to(target)
    transcript = ""
    is_expected = True
    for command in run.split(" ; "):
        done = subprocess.run([program, *shlex.split(command.removeprefix("!"))], cwd=folder,
                              capture_output=True, text=True, check=False)
        transcript += f"$ xsim {command}\n{done.stdout}{done.stderr}exit {done.returncode}\n"
        if (done.returncode != 0) != command.startswith("!"):
            print(f"xsim {command}: exit {done.returncode}\n{done.stderr}", file=sys.stderr)
            is_expected = False
    for link in links:
        link.unlink()
    (folder / "transcript").write_text(transcript.replace(f"{program.parent.parent}/", ""))
    return is_expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, prog="./dev corpus")
    parser.add_argument("output", type=Path, help="a new folder")
    parser.add_argument("--program", type=Path, default=ROOT / "build/xsim",
                        help="the build/xsim of another checkout")
    options = parser.parse_args()
    if options.output.exists():
        parser.error(f"{options.output} exists")
    if not options.program.is_file():
        parser.error(f"{options.program} is not a file")
    options.output.mkdir(parents=True)
    runs = read_runs()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(
            lambda run: record(options.program.resolve(), run, options.output), runs))
    print(f"{len(runs)} runs are in {options.output}")
    if not all(outcomes):
        sys.exit(f"{outcomes.count(False)} of them did not end as the list says")


if __name__ == "__main__":
    main()
