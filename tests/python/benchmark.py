"""What a call from Python costs. Run it with PYTHONPATH=build/python, after `./dev python`."""

import statistics
import time
from collections.abc import Callable
from typing import Literal

import xsim
from support import mixed_calls, program, resources


def medians_ms(*actions: Callable[[], object]) -> list[float]:
    """They take turns, so that a change in the computer's load falls on all."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(60):
        for action, own in zip(actions, times):
            start = time.perf_counter()
            action()
            own.append(time.perf_counter() - start)
    return [1e3 * statistics.median(own) for own in times]


def main() -> None:
    print("The simulation is the program's time less that of `xsim --version`. All are in ms.")
    print(f"{'':24}{'simulation':>12}{'call':>8}{'added':>8}")
    cases: list[tuple[str, Literal["roofline", "fast"]]] = [
        ("linear", "roofline"), ("llm", "roofline"), ("tiny-llm", "fast")]
    for workload, fidelity in cases:
        start, whole, call = medians_ms(
            lambda: program("--version"),
            lambda: program("npu", workload, "--fidelity", fidelity),
            lambda: xsim.run("npu", workload, fidelity=fidelity))
        simulation = whole - start
        print(f"npu {workload:10}{fidelity:10}{simulation:12.1f}{call:8.1f}"
              f"{call - simulation:8.1f}")
    mixed_calls(100)
    before = resources()
    mixed_calls(10_000)
    print("After 10,000 calls:",
          ", ".join(f"{now - before[name]:+} {name}" for name, now in resources().items()))


if __name__ == "__main__":
    main()
