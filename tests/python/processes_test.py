"""Threads, forks, signals and leaks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import xsim
from support import MATMUL, PROGRAM, descendants, mixed_calls, resources

# Each takes hours, and has this many processes below the interpreter.
LONG_RUN = 'xsim.run("h100", "llm", fidelity="exact", jobs=1, html="page.html")', 2
LONG_SWEEP = ('xsim.sweep("h100", "llm", vary={"llm.batch": [1, 2]}, fidelity="exact", jobs=2, '
              'output="designs", html="page.html")', 4)


def with_channels(channels: int) -> xsim.Result:
    return xsim.compare("npu", {"extends": "npu", "clock": "1 GHz"}, MATMUL, jobs=2,
                        set={"hbm.channels": channels}, html=f"{channels}.html")


def is_running(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def program_of(process: int) -> str | None:
    """None for a worker that has ended since it was listed."""
    try:
        return os.readlink(f"/proc/{process}/exe")
    except FileNotFoundError:
        return None


@contextmanager
def interpreter_in(script: str, count: int) -> Iterator[tuple["subprocess.Popen[str]", list[int]]]:
    """Starts a script, and waits until its call has a draft of its page and `count` processes."""
    Path("page.html").write_text("older")
    # A job in a shell's background starts with Ctrl-C ignored.
    start = "import signal, xsim\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    with subprocess.Popen([sys.executable, "-c", start + script], text=True,
                          stdout=subprocess.PIPE, start_new_session=True) as python:
        try:
            while not list(Path().glob("page.html.*")) or len(descendants(python.pid)) < count:
                assert python.poll() is None
                time.sleep(0.01)
            yield python, descendants(python.pid)
        finally:
            python.kill()


def assert_all_end(processes: list[int]) -> None:
    for _ in range(6000):
        if not any(map(is_running, processes)):
            return
        time.sleep(0.01)
    pytest.fail("a simulation outlives its call")


@pytest.mark.parametrize("call, count", [LONG_RUN, LONG_SWEEP])
def test_ctrl_c_stops_a_call_and_the_next_one_works(call: str, count: int) -> None:
    script = f"try: {call}\nexcept KeyboardInterrupt: print(xsim.run('npu', {MATMUL}))"
    with interpreter_in(script, count) as (python, simulators):
        # No process below is a copy of the interpreter.
        assert set(map(program_of, simulators)) - {None} == {str(PROGRAM.resolve())}
        os.killpg(python.pid, signal.SIGINT)
        assert python.communicate(timeout=60)[0].startswith("small on npu")
    assert_all_end(simulators)
    assert [page.read_text() for page in Path().glob("page.html*")] == ["older"]


def test_no_simulation_outlives_its_interpreter() -> None:
    with interpreter_in(*LONG_SWEEP) as (python, simulators):
        python.kill()
    assert_all_end(simulators)


def test_a_simulator_that_is_killed_is_an_exception() -> None:
    script = f"try: {LONG_RUN[0]}\nexcept RuntimeError as error: print(error)"
    with interpreter_in(script, LONG_RUN[1]) as (python, simulators):
        os.kill(simulators[-1], signal.SIGKILL)
        assert "ended early: Killed" in python.communicate(timeout=60)[0]


def test_an_idle_server_that_was_killed_is_replaced() -> None:
    first = xsim.describe("npu")
    servers = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    for server in servers:
        os.killpg(int(server), signal.SIGKILL)
    assert_all_end([int(server) for server in servers])
    assert xsim.describe("npu") == first


def test_threads_and_forked_interpreters_get_their_own_results() -> None:
    channels = range(1, 17)
    expected = [with_channels(count) for count in channels]
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(with_channels, channels) == expected
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(with_channels, channels)) == expected


def test_a_call_sees_the_present_folder_and_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("first", "second"):
        os.mkdir(name)
        monkeypatch.chdir(name)
        Path("chip.yaml").write_text(f"{{name: {name}, extends: npu}}")
        assert xsim.run("chip", MATMUL)["machine"] == name
    monkeypatch.setenv("XSIM_DATA", os.getcwd())
    with pytest.raises(xsim.InputError, match="no such file"):
        xsim.run("npu", MATMUL)


def test_calls_leak_nothing() -> None:
    mixed_calls(50)
    before = resources()
    mixed_calls(1000)
    # One allocation in every other call would exceed these.
    room = {"heap bytes": 8000, "Python objects": 250, "open files": 2, "servers' pages": 2}
    grown = {name: now - before[name] for name, now in resources().items()}
    assert all(grown[name] <= room.get(name, 0) for name in grown), str(grown)


def test_a_sweep_of_dicts_runs_on_slurm() -> None:
    if os.environ.get("XSIM_TEST_SLURM", "") != os.environ.get("SLURM_CONF"):
        assert "XSIM_REQUIRE_TOOLS" not in os.environ
        pytest.skip("this needs tools/with-slurm")
    chip, axes = {"extends": "npu", "clock": "1 GHz"}, {"m": [1, 2]}
    assert (xsim.sweep(chip, MATMUL, vary=axes, output="there", executor="slurm")
            == xsim.sweep(chip, MATMUL, vary=axes, output="here"))
