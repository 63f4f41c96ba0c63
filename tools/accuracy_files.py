"""Runs xsim, and rewrites the lines of configs that say `fitted`."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from accuracy_tables import ROOT


def xsim(*words: str | Path) -> Any:
    command = [str(ROOT / "build/xsim"), *map(str, words), "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=ROOT)
    if done.returncode != 0:
        sys.exit(done.stderr)
    result = json.loads(done.stdout)
    for row in result["rows"] if words[0] == "validate" else []:
        if row["reason"]:
            sys.exit(f"{words[2]}:{row['line']}: {row['reason']}")
    return result


def flags(name: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (name, value)]


def setting(machine: Any, key: str) -> str:
    """A value in what `xsim describe` says of a machine."""
    owner, _, name = key.partition(".")
    is_own = owner in ("stack", key)
    entry, name = (machine, key) if is_own else (machine["components"][owner], name)
    return str({**entry["defaults"], **entry["set"]}[name])


def fitted_line(text: str, key: str) -> re.Match[str] | None:
    """The line of a dotted key, in the file of a machine, part or stack. Group 2 is its value."""
    owner, _, name = key.rpartition(".")
    section = re.search(rf"^  {owner}:.*\n(    .*\n)*", text, re.M)
    start, end = section.span() if section else (0, len(text))
    return re.compile(rf"^( *{name}): ([^#\n]*?) *(?=# fitted)", re.M).search(text, start, end)


def replace(path: Path, text: str) -> None:
    """In one step, since other fits may be reading the file."""
    new = path.with_suffix(".new")
    new.write_text(text)
    new.replace(path)


def rewrite(path: Path, values: dict[str, str]) -> None:
    text = path.read_text()
    for key, value in values.items():
        if line := fitted_line(text, key):
            text = text[:line.start()] + f"{line[1]}: {value}".ljust(27) + " " + text[line.end():]
    replace(path, text)


def with_errors(text: str, rows: list[Any], **others: str) -> str:
    """Gives a config the `calibration` of these rows of `xsim validate`."""
    errors = sorted(row["error_pct"] for row in rows)
    sizes = sorted(abs(error) for error in errors)
    last = len(rows) - 1
    values = {**others, "rows": len(rows),
              "median_error_pct": f"{(sizes[last // 2] + sizes[-1 - last // 2]) / 2:.1f}",
              "low_error_pct": f"{errors[last // 10]:.1f}",
              "high_error_pct": f"{errors[-1 - last // 10]:.1f}"}
    return (text.partition("\ncalibration:")[0].rstrip("\n") + "\ncalibration:\n" +
            "".join(f"  {key}: {value}\n" for key, value in values.items()))
