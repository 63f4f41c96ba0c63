"""Each function gives what its command does."""

import csv
import html
import inspect
import io
import json
import logging
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
import xsim
from support import MATMUL, PROGRAM, ROOT, program

HELP = program("--help").partition("Subcommands:")[2].partition("Examples:")[0]
COMMANDS = re.findall(r"^  (\w+)", HELP, re.MULTILINE)
QUICK = "--fidelity roofline"
CASES: dict[str, Callable[[], xsim.Result]] = {
    "run npu small.json --set hbm.channels=16 --dtype int8 --all-ops":
        lambda: xsim.run("npu", MATMUL, set={"hbm.channels": 16}, dtype="int8", all_ops=True),
    "compare npu edge-npu small.json -j2":
        lambda: xsim.compare("npu", "edge-npu", MATMUL, jobs=2),
    f"capacity npu tiny-llm --tpot 20us {QUICK}":
        lambda: xsim.capacity("npu", "tiny-llm", tpot="20us", fidelity="roofline"),
    f"serve npu tiny-llm --rate 0.5 --set serving.count=4 --no-cache {QUICK}":
        lambda: xsim.serve("npu", "tiny-llm", rate=0.5, set="serving.count=4", no_cache=True,
                           fidelity="roofline"),
    f"plan npu tiny-llm --rate 1 --tpot 1s --max-chips 1 --set serving.count=20 {QUICK}":
        lambda: xsim.plan("npu", "tiny-llm", rate=1, tpot="1s", max_chips=1,
                          set={"serving.count": 20}, fidelity="roofline"),
    "tune npu small.json --candidates 2": lambda: xsim.tune("npu", MATMUL, candidates=2),
    "advise npu small.json --remedies 1": lambda: xsim.advise("npu", "small.json", remedies=1),
    "crossover npu small.json --against int8,fp8 --vary m=1..4":
        lambda: xsim.crossover("npu", MATMUL, against=["int8", "fp8"], vary={"m": "1..4"}),
    "sweep npu small.json --vary hbm.channels=8,16 -o designs":
        lambda: xsim.sweep("npu", MATMUL, vary={"hbm.channels": [8, 16]}, output=Path("designs")),
    f"dispatch cpu npu small.json --question device --vary m=1..4 {QUICK}":
        lambda: xsim.dispatch("cpu", "npu", MATMUL, question="device", vary="m=1..4",
                              fidelity="roofline"),
    "policy policy.json": lambda: xsim.policy("policy.json"),
    "validate npu times.csv --rows even": lambda: xsim.validate("npu", "times.csv", rows="even"),
    "calibrate npu times.csv --free clock --passes 2 -o fitted.yaml":
        lambda: xsim.calibrate("npu", "times.csv", free="clock", passes=2, output="fitted.yaml"),
    "verify npu small.json": lambda: xsim.verify("npu", MATMUL),
    "describe": xsim.describe,
    "replay npu small.trace": lambda: xsim.replay("npu", "small.trace")}


@pytest.mark.filterwarnings("ignore::xsim.XsimWarning")
@pytest.mark.parametrize("command", CASES)
def test_a_result_has_all_that_its_command_prints(command: str) -> None:
    Path("small.json").write_text(json.dumps(MATMUL))
    Path("times.csv").write_text("m,n,k,time_us\n8,64,64,2\n16,64,64,2\n8,128,64,3\n8,64,256,4\n")
    xsim.trace("npu", MATMUL, output="small.trace")
    xsim.crossover("npu", MATMUL, against="int8", vary="m=1..2", fidelity="roofline",
                   policy="policy.json")
    words = command.split()
    result = CASES[command]()

    assert result == json.loads(program(*words, "--format", "json"))
    header, *rows = csv.reader(io.StringIO(program(*words, "--format", "csv")))
    frame = result.to_frame()
    assert list(frame) == header and len(frame) == len(rows) > 0
    for row, values in zip(rows, frame.itertuples(index=False)):
        for cell, value in zip(row, values):
            if isinstance(value, float):
                assert repr(float(cell or "nan")) == repr(value)
            else:
                assert cell.lower() == str(value).lower()
    if "html" in inspect.signature(getattr(xsim, words[0])).parameters:
        assert str(result) == program(*words, "--html", "page.html")
        assert result.to_html() == Path("page.html").read_text()
    else:
        assert str(result) == program(*words)
        assert result._repr_html_() is None
        with pytest.raises(xsim.InputError, match="no page"):
            result.to_html()


def test_the_commands_that_time_this_computer_or_print_no_report() -> None:
    others = {"kernels", "probe", "crosscheck", "trace"}
    assert set(COMMANDS) == {command.split()[0] for command in CASES} | others
    assert len(xsim.kernels(MATMUL, dtype="fp32", sample_ms=1, threads=1).to_frame()) == 1
    for slow in (xsim.probe, xsim.crosscheck):
        with pytest.raises(xsim.InputError, match="sse0"):
            slow(isa="sse0")
    assert str(xsim.trace("npu", "linear")) == program("trace", "npu", "linear")
    xsim.trace("npu", MATMUL, output="small.bin")
    assert bytes(xsim.trace("npu", MATMUL, binary=True)) == Path("small.bin").read_bytes()
    assert xsim.describe(schema="config") == json.loads(program("describe", "--schema", "config"))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_a_documented_keyword(command: str) -> None:
    function = getattr(xsim, command)
    flags = set(re.findall(r"^  (?:-\w, ?)?--([\w-]+)", program(command, "--help"), re.MULTILINE))
    keywords = {name for name, parameter in inspect.signature(function).parameters.items()
                if parameter.kind == parameter.KEYWORD_ONLY}
    assert keywords == {flag.replace("-", "_") for flag in flags - {"help", "format"}}
    assert all(f" {name}: " in function.__doc__ for name in keywords)


def test_a_name_stays_text_in_a_notebook() -> None:
    result = xsim.run("npu", {**MATMUL, "name": '"></iframe><script>é'})
    frame = re.fullmatch(r'<iframe sandbox="allow-scripts" srcdoc="([^"<]*)"[^<]*></iframe>',
                         result._repr_html_() or "")
    assert frame and html.unescape(frame[1]) == result.to_html()
    assert "</iframe><script>é" not in result.to_html()


def test_a_failed_check_has_its_report_and_can_be_pickled() -> None:
    with pytest.raises(xsim.CheckFailed) as caught:
        xsim.run("npu", {**MATMUL, "expect": {"time": "1 ns"}})
    result = caught.value.result
    assert result["total"]["time_s"] > 1e-9
    copy = pickle.loads(pickle.dumps(caught.value)).result
    assert copy == result and copy.to_html() == result.to_html()


def test_warnings_and_steps_reach_python_alone(capfd: pytest.CaptureFixture[str],
                                               caplog: pytest.LogCaptureFixture) -> None:
    with pytest.warns(xsim.XsimWarning, match="--jobs: this has no effect") as caught:
        xsim.describe("npu", jobs=2)
    assert [warning.filename for warning in caught] == [__file__]
    with caplog.at_level(logging.INFO, "xsim"):
        xsim.sweep("npu", MATMUL, vary={"m": range(1, 3)}, output="designs")
    assert "ran 2 points" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_the_module_runs_the_program() -> None:
    done = subprocess.run([sys.executable, "-m", "xsim", "npu", "none"], capture_output=True)
    assert done.returncode == 2 and b"no such file" in done.stderr
    assert program("--version") == f"xsim {xsim.__version__}\n"


def test_the_types_accept_the_benchmark_and_refuse_mistakes() -> None:
    Path("wrong.py").write_text(
        'import xsim\nxsim.run("npu", "llm", fidelity="quick")\nxsim.sweep("npu", "llm")\n')
    found = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--ignore-missing-imports", "--cache-dir",
         PROGRAM.parents[3] / "mypy", "wrong.py", ROOT / "tests/python/benchmark.py"],
        capture_output=True, text=True).stdout
    assert re.findall(r"^(\S+): error", found, re.MULTILINE) == ["wrong.py:2", "wrong.py:3"], found
