"""Dicts, paths and PyTorch modules as inputs, and bad input."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

import numpy
import pytest
import torch
import xsim
from support import MATMUL, ROOT, program


def test_a_dict_is_its_file_in_the_working_folder() -> None:
    Path("base.yaml").write_text("extends: npu\nclock: 1 GHz\n")
    chip = {"name": "mine", "extends": Path("base.yaml"),
            "components": {"hbm": {"channels": numpy.int64(8)}}}
    Path("chip.yaml").write_text("{name: mine, extends: base, components: {hbm: {channels: 8}}}")
    assert xsim.run(chip, MATMUL) == xsim.run(Path("chip.yaml"), MATMUL)
    assert xsim.describe({"extends": "npu", "name": "npu"}) == xsim.describe("npu")


def test_a_file_comes_before_a_document_of_its_name() -> None:
    assert "on inline" in program("{extends: npu}", "linear", "--fidelity", "roofline")
    Path("{extends: npu}").write_text("{name: file, extends: npu}")
    assert "on file" in program("{extends: npu}", "linear", "--fidelity", "roofline")


@pytest.mark.filterwarnings("error")
def test_a_dict_may_be_a_config_json() -> None:
    model = {"architectures": ["LlamaForCausalLM"], "model_type": "llama", "version": "2.0",
             "num_hidden_layers": 2, "hidden_size": 128, "intermediate_size": 256,
             "num_attention_heads": 4, "vocab_size": 1000, "bos_token_id": 1}
    Path("config.json").write_text(json.dumps(model))
    results = [xsim.run("npu", given, fidelity="roofline") for given in (model, "config.json")]
    assert results[0]["llm"] == results[1]["llm"]


@pytest.mark.filterwarnings("ignore::xsim.XsimWarning")
def test_a_fitted_dict_is_a_file_that_stands_alone() -> None:
    Path("times.csv").write_text("m,n,k,time_us\n8,64,64,2\n16,64,64,2\n8,128,64,3\n8,64,256,4\n")
    chip = {"name": "mine", "extends": "npu", "components": {"hbm": {"channels": 8}}}
    Path("chip.json").write_text(json.dumps(chip))
    for given, output in ((chip, "a.yaml"), ("chip.json", "b.yaml")):
        xsim.calibrate(given, "times.csv", free="clock", passes=3, output=output)
    fitted = xsim.run("a.yaml", MATMUL)["total"]
    assert fitted == xsim.run("b.yaml", MATMUL)["total"] != xsim.run(chip, MATMUL)["total"]


def test_a_sweep_tells_dicts_apart_in_its_store() -> None:
    times = {xsim.sweep({"extends": "npu", "clock": clock}, MATMUL, vary={"m": [1]},
                        output="designs").to_frame()["time_s"][0] for clock in ("1 GHz", "2 GHz")}
    assert len(times) == 2


def test_a_dict_may_be_a_sweep_file() -> None:
    swept = xsim.sweep({"config": "npu", "workload": "linear", "vary": {"m": [1, 2]}},
                       output="designs", fidelity="roofline")
    assert list(swept.to_frame()["m"]) == [1, 2]


def test_values_are_never_flags_or_commands() -> None:
    for name in ("--help", "compare", "a b;$c", os.fsdecode(b"\xff")):
        Path(name).write_text(json.dumps(MATMUL))
        assert xsim.run("npu", name, html="--version")["workload"] == "small"
    assert Path("--version").read_text().startswith("<!DOCTYPE html>")


def test_a_frame_has_text_as_it_was_written() -> None:
    ops = {"ops": [{"op": "norm", "name": "-x", "m": 8, "n": 64}]}
    assert xsim.run("npu", ops).to_frame()["name"][0] == "-x"


def test_values_of_set() -> None:
    changed = xsim.run("npu", MATMUL, dtype="", set={
        "array.overlap_folds": False, "array.rates": {"bf16": 0.5}, "m": numpy.int32(512)})
    assert changed == json.loads(program(
        "npu", json.dumps(MATMUL), "--format", "json", "--set", "array.overlap_folds=false",
        "--set", "array.rates={bf16: 0.5}", "--set", "m=512"))


@pytest.mark.parametrize("mistake, message", [
    (lambda: xsim.run("npo", "llm"), 'did you mean "npu"'),
    (lambda: xsim.run({"extends": "npu", "clok": 1}, "llm"), 'inline:1.*did you mean "clock"'),
    (lambda: xsim.run("npu", {}), "inline"),
    (lambda: xsim.run("npu", {"ops": object()}), "object is no text"),
    (lambda: xsim.run("npu", "llm", set={"hbm.channels": 0}), "hbm.channels=0"),
    (lambda: xsim.run("npu", "llm", fidelity="quick"), "--fidelity: quick"),
    (lambda: xsim.run("npu", "llm", jobs=0), "--jobs"),
    (lambda: xsim.run("npu", "llm", html="none/page.html"), "cannot write"),
    (lambda: xsim.run("npu", "llm", plugin="none.so"), "no such plug-in"),
    (lambda: xsim.run("npu", "llm\0"), "NUL"),
    (lambda: xsim.run("npu", None), "WORKLOAD is required"),
    (lambda: xsim.sweep(workload="llm", output="designs"), "is None"),
    (lambda: xsim.compare("npu"), "name a machine"),
    (lambda: xsim.compare(["npu", "t4"], "linear"), "one by one"),
    (lambda: xsim.run("npu", "linear", html=False), "html takes a value"),
    (lambda: xsim.run("npu", "linear", all_ops="no"), "True or False"),
    (lambda: xsim.run("npu", "linear", dtype=numpy.float16), "is no text"),
    (lambda: xsim.run("npu", torch.nn.ReLU()), "needs example inputs"),
    (lambda: xsim.run("npu", (torch.nn.Linear(4, 4), torch.zeros(3))), "cannot export Linear")])
def test_bad_input(mistake: Callable[[], object], message: str) -> None:
    with pytest.raises(xsim.InputError, match=message):
        mistake()


def test_an_output_of_one_call_is_an_input_of_the_next() -> None:
    xsim.tune("npu", MATMUL, candidates=1, output="best.yaml")
    assert xsim.run("npu", MATMUL, tilings="best.yaml")["workload"] == "small"


def test_a_module_is_a_workload() -> None:
    model = torch.nn.Sequential(torch.nn.Linear(64, 128), torch.nn.ReLU(), torch.nn.Linear(128, 8))
    macs_a_row = 64 * 128 + 128 * 8
    assert xsim.run("npu", (model, torch.zeros(4, 64)))["total"]["macs"] == 4 * macs_a_row
    assert model.training

    exported = xsim.TorchModel(model, (torch.zeros(1, 64),), input_names=["x"],
                               dynamic_axes={"x": {0: "batch"}})
    assert xsim.run("npu", exported, dim={"batch": 16})["total"]["macs"] == 16 * macs_a_row
    folder = Path(exported).parent
    del exported
    assert not folder.exists()


def test_the_manuals_examples_run() -> None:
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})
