"""Tests python/time_ops.py. XSIM_PROGRAM is the path of xsim; `Kernels` runs without it."""

import contextlib
import csv
import importlib
import io
import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "python"))
time_ops: Any = importlib.import_module("time_ops")
torch: Any = importlib.import_module("torch")

QUICKLY = ["--device", "cpu", "--threads", "1", "--sample-ms", "1"]
WORKLOAD = """
dtype: fp32
ops:
  - {op: matmul, m: 3, n: 20, k: 17, batch: 2}
  - {op: matmul, m: 3, n: 20, k: 17, dtype: bf16, epilogue: bias}
  - {op: attention, heads: 4, kv_heads: 2, head_dim: 16, q_len: 5, kv_len: 9, causal: true}
  - {op: attention, batch: 2, heads: 4, head_dim: 16, q_len: 1, kv_len: 9, fused: false}
  - {op: norm, m: 3, n: 32}
  - {op: elementwise, m: 3, n: 32, function: gelu}
  - {op: matmul, name: packed, m: 1, n: 128, k: 128, weight_dtype: int4}
  - {op: conv, name: stem, height: 8, width: 8, channels: 4, filters: 4, filter: 3}
"""


def xsim(*words: object) -> str:
    command = [os.environ["XSIM_PROGRAM"], *map(str, words), "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode or done.stderr:
        raise AssertionError(f"{command}: {done.stderr}")
    return done.stdout


class Command(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.shapes = self.folder / "shapes"
        self.output = self.folder / "times.csv"

    def time(self, shapes: str, *flags: str) -> tuple[object, str]:
        """The exit code and the messages. It runs in this process, to import PyTorch once."""
        self.shapes.write_text(shapes, encoding="utf-8")
        messages = io.StringIO()
        code: object
        with contextlib.redirect_stderr(messages), contextlib.redirect_stdout(io.StringIO()):
            try:
                code = time_ops.main([str(self.shapes), "-o", str(self.output), *QUICKLY, *flags])
            except SystemExit as stop:
                code = stop.code
        return code, messages.getvalue()

    def validated(self) -> Any:
        result = json.loads(xsim("validate", "cpu", self.output, "--set", "stack=mkl", "-j1"))
        self.assertEqual(result["rows_run"], len(result["rows"]))
        return result["rows"]

    def test_a_workload_reaches_validate_with_its_shapes(self) -> None:
        workload = self.folder / "workload.yaml"
        workload.write_text(WORKLOAD)
        done = subprocess.run(
            [sys.executable, ROOT / "python/time_ops.py", "-", "-o", self.output, *QUICKLY],
            input=xsim("tune", "npu", workload, "--candidates", 1),
            capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr, "skipped packed .*: fp32 by int4")
        self.assertRegex(done.stderr, "skipped stem .*: convolutions")
        self.assertIn("--set stack=mkl", done.stdout)
        expected: list[dict[str, object]] = [
            {"op": "matmul", "dtype": "fp32", "batch": 2, "m": 3, "n": 20, "k": 17, "threads": 1},
            {"op": "matmul", "dtype": "bf16", "epilogue": "bias"},
            {"op": "attention", "heads": 4, "kv_heads": 2, "q_len": 5, "kv_len": 9, "causal": 1,
             "fused": int(time_ops.has_fused_attention(torch))},
            {"op": "attention", "batch": 2, "kv_heads": 4, "q_len": 1, "causal": 0, "fused": 0},
            {"op": "norm", "m": 3, "n": 32},
            {"op": "elementwise", "function": "gelu"}]
        rows = self.validated()
        self.assertEqual(len(rows), len(expected))
        for row, keys in zip(rows, expected):
            self.assertEqual({key: row[key] for key in keys}, keys)

    def test_a_model_is_timed_at_its_middle_decode_step(self) -> None:
        tasks = xsim("tune", "npu", "tiny-llm", "--candidates", 1, "--dtype", "fp32")
        code, messages = self.time(tasks)
        self.assertEqual(code, 0, messages)
        self.assertIn("the op 'kv_append' is not timed", messages)
        lengths = [(row["q_len"], row["kv_len"]) for row in self.validated() if "q_len" in row]
        self.assertEqual(lengths, [(8, 8), (1, 16)])

    def test_every_op_is_timed_and_the_output_is_an_input(self) -> None:
        rows = [f"{op},fp32,2,8,,,," for op in ("softmax", "norm", "layer_norm", "rope", "swiglu")]
        rows += [f"elementwise,fp32,2,8,,{function},," for function in time_ops.FUNCTIONS]
        rows += ["matmul,torch.bfloat16,2,8,8,,,", "ffn,fp32,2,,,,8,16"]
        self.assertEqual(
            self.time("\n".join(["op,dtype,m,n,k,function,hidden,intermediate", *rows]))[0], 0)
        self.assertEqual(self.time(self.output.read_text())[0], 0)
        self.assertEqual([row["op"] for row in self.validated()],
                         [row.split(",")[0] for row in rows])

    def test_a_spreadsheets_csv_is_read(self) -> None:
        code, messages = self.time("\ufeff# mine\r\nM;N;K;Note\r\n;;;\r\n2; 3;4;x\r\n")
        self.assertEqual(code, 0)
        self.assertIn("ignored the column 'note'", messages)
        (row,) = self.validated()
        self.assertEqual([row[key] for key in ("dtype", "m", "n", "k")], ["bf16", 2, 3, 4])

    def test_what_cannot_be_timed_is_named(self) -> None:
        skipped = {"pool,fp32,1,1,1": "'pool'", "matmul,w4a16,1,1,1": "'w4a16'",
                   "matmul,tf32,1,1,1": "no tf32", "softmax,int8,1,8,": "no softmax in int8",
                   "rope,fp32,1,7,": "even n", "matmul,fp32,4000000000,4000000000,1": "memory"}
        code, messages = self.time("\n".join(["op,dtype,m,n,k", *skipped, "matmul,fp32,1,1,1"]))
        self.assertEqual(code, 0)
        for line, reason in enumerate(skipped.values(), 2):
            self.assertRegex(messages, f"skipped .*:{line}: .*{reason}")
        self.assertEqual(len(self.validated()), 1)

    def test_a_dtype_that_pytorch_may_lack_is_timed_or_named(self) -> None:
        for dtype in ("fp16", "fp8", "int8"):
            code, messages = self.time(f"dtype,m,n,k\n{dtype},32,32,32\nfp32,1,1,1")
            self.assertEqual(code, 0)
            self.assertNotEqual(dtype in self.output.read_text(), f"matmul {dtype}:" in messages)

    def test_bad_input_leaves_the_output_alone(self) -> None:
        good = "m,n,k\n1,1,1\n"
        cases = [
            ("", "has no ops"), ("ops:\n  - {op: matmul}", "expected a CSV header"),
            ('{"ops": [', ":1: Expecting"), ('{"ops": [{"name": "a"}]}', "has no shapes"),
            (good + "1,0,1", ":3: matmul: n must be"), (good + "1,1.024,1", "not '1.024'"),
            (good + "1,1", "k is missing"), (good + "1,1,1,1", "more cells"),
            ("m,n,n\n1,1,1", "two columns"), ("op,n\n,1", ":2: op is missing"),
            ("op,n,function\nelementwise,1,cube", "not 'cube'"), ("op\npool", "none of its ops"),
            ("heads,kv_heads,head_dim,q_len,kv_len\n4,3,8,1,1", "multiple of kv_heads"),
            ("heads,head_dim,q_len,kv_len,causal\n4,8,2,1,1", "at least q_len"),
            ("heads,head_dim,q_len,kv_len,causal\n4,8,1,1,maybe", "not 'maybe'"),
            (good, "--device must", "--device", "tpu"), (good, "--sample-ms", "--sample-ms", "0"),
            (good, "also the input", "-o", str(self.shapes)),
            (good, "not a plain file", "-o", str(self.folder)),
            (good, "not a folder", "-o", str(self.folder / "none/times.csv"))]
        self.output.write_text("older")
        for shapes, message, *flags in cases:
            with self.subTest(message):
                code, messages = self.time(shapes, *flags)
                self.assertEqual(code, 2)
                self.assertIn(message, messages)
                self.assertEqual(self.output.read_text(), "older")

    def test_a_run_that_fails_late_leaves_the_output_alone(self) -> None:
        self.output.write_text("older")
        with mock.patch.object(time_ops, "cpu_samples", side_effect=KeyboardInterrupt):
            self.assertEqual(self.time("m,n,k\n1,1,1")[0], 130)
        with mock.patch.object(Path, "replace", side_effect=OSError(28, "No space left")):
            self.assertEqual(self.time("m,n,k\n1,1,1")[0], 2)
        self.assertEqual(self.output.read_text(), "older")
        self.assertEqual(sorted(self.folder.iterdir()), [self.shapes, self.output])

    def test_a_missing_gpu_or_pytorch_is_named(self) -> None:
        with self.assertRaisesRegex(time_ops.BadInput, "--device cpu"):
            time_ops.Timer("cuda:99", None, 1)
        with mock.patch.dict(sys.modules, torch=None):
            self.assertIn("cannot import PyTorch", self.time("m,n,k\n1,1,1")[1])

    def test_the_h100s_measurements_serve_as_shapes_and_as_times(self) -> None:
        path = ROOT / "tests/data/h100_pytorch.csv"
        count = len(list(csv.DictReader(path.read_text().splitlines())))
        self.assertEqual(len([time_ops.op_of(row) for row in time_ops.read_rows(str(path))]), count)
        result = json.loads(xsim("validate", "h100", path, "--fidelity", "roofline", "-j1"))
        self.assertEqual(result["rows_run"], count)


class Kernels(unittest.TestCase):
    """The calls compute what their rows say, on the GPU if there is one."""

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    dtype = "bf16" if device.type == "cuda" else "fp32"

    def result_and_operands(self, **cells: object) -> tuple[Any, list[Any]]:
        row = time_ops.Row("", {"dtype": self.dtype, **{k: str(v) for k, v in cells.items()}})
        op = time_ops.op_of(row)
        make = time_ops.Operands(torch, self.device, op.dtype, math.inf)
        operands = []
        draw = make.random

        def recorded(*shape: int) -> Any:
            tensor = draw(*shape)
            operands.append(tensor.cpu().double())
            return tensor

        make.random = recorded
        return time_ops.build(op, make)().cpu().double(), operands

    def assert_near(self, result: Any, expected: Any, tolerance: float = 0.02) -> None:
        self.assertEqual(result.shape, expected.shape)
        self.assertLess(float((result - expected).norm() / expected.norm()), tolerance)

    def test_matmul(self) -> None:
        for dtype in ["fp32", "bf16"] + ["fp16", "int8", "fp8"] * (self.device.type == "cuda"):
            with self.subTest(dtype):
                result, (x, w) = self.result_and_operands(
                    op="matmul", dtype=dtype, m=32, n=48, k=64)
                scale, tolerance = (8, 0.05) if dtype == "fp8" else (1, 0.02)
                self.assert_near(result * scale, x[0] @ w[0].T, tolerance)

    def test_attention_groups_heads_and_masks_from_the_last_key(self) -> None:
        for fused in {False, time_ops.has_fused_attention(torch)}:
            for q_len in (1, 5, 12):
                with self.subTest(fused=fused, q_len=q_len):
                    result, (q, k, v) = self.result_and_operands(
                        op="attention", batch=2, heads=4, kv_heads=2, head_dim=64, q_len=q_len,
                        kv_len=12, causal=1, fused=int(fused))
                    scores = q @ k.repeat_interleave(2, 1).transpose(2, 3) / 8
                    for query in range(q_len):
                        scores[:, :, query, 12 - q_len + query + 1:] = -math.inf
                    self.assert_near(result, scores.softmax(-1) @ v.repeat_interleave(2, 1))

    def test_row_ops(self) -> None:
        result, (x, gain) = self.result_and_operands(op="norm", m=3, n=64)
        self.assert_near(result, x / x.norm(dim=1, keepdim=True) * 8 * gain)
        result, (gate, up) = self.result_and_operands(op="swiglu", m=3, n=64)
        self.assert_near(result, torch.nn.functional.silu(gate) * up)


if __name__ == "__main__":
    unittest.main()
