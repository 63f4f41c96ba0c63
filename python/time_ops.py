#!/usr/bin/env python3
"""Times ops in PyTorch, and writes the CSV that `xsim validate` and `xsim calibrate` read.

  xsim tune npu llm --candidates 1 --format json > ops.json
  python3 time_ops.py ops.json -o times.csv
  xsim validate h100 times.csv --set stack=cuda-graph

A GPU replays each op from a CUDA graph on cold caches, which is the stack `cuda-graph`. A CPU
calls it in a loop on the same tensors, which is the stack `mkl`.
"""

from __future__ import annotations

import argparse
import contextlib
import csv
import importlib
import io
import json
import math
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

Tensor = Any  # PyTorch is imported only once the input is known to be good.
Call = Callable[[], Tensor]

# Each op's sizes, with their defaults. None is required, and a name copies that size.
ROW_SIZES: dict[str, int | str | None] = {"m": 1, "n": None}
SIZES: dict[str, dict[str, int | str | None]] = {
    "matmul": {"batch": 1, "m": None, "n": None, "k": None},
    "attention": {"batch": 1, "heads": None, "kv_heads": "heads", "head_dim": None,
                  "value_dim": "head_dim", "q_len": None, "kv_len": None},
    "ffn": {"m": None, "hidden": None, "intermediate": None},
    **dict.fromkeys(["softmax", "norm", "layer_norm", "rope", "swiglu", "elementwise"], ROW_SIZES),
}
FLAGS = {"matmul": {"fused": True}, "attention": {"causal": False, "fused": True},
         "ffn": {"fused": False}}
FUNCTIONS = ("add", "multiply", "divide", "bias", "scale", "relu", "silu", "gelu", "exp",
             "sigmoid", "tanh", "convert")
DTYPES = {"fp32": "float32", "tf32": "float32", "fp16": "float16", "bf16": "bfloat16",
          "fp8": "float8_e4m3fn", "int8": "int8"}
DTYPE_ALIASES = {"float32": "fp32", "float16": "fp16", "half": "fp16", "bfloat16": "bf16",
                 "float8_e4m3fn": "fp8", "w8a8": "int8"}
COLUMNS = ("device source op dtype batch m n k epilogue function hidden intermediate heads "
           "kv_heads head_dim value_dim q_len kv_len causal fused threads time_us").split()
OTHER_INPUT_COLUMNS = ("weight_dtype", "kv_dtype", "window", "sparsity", "repeat", "strategy")

FEWEST_SAMPLES = 5
SAMPLE_S = 2e-3  # A sample repeats a short op for about this long.
MAX_CALLS_IN_GRAPH = 256


class BadInput(Exception):
    """Ends the run, and leaves the output as it was."""


class Untimed(Exception):
    """Why one op is skipped."""


@dataclass(frozen=True)
class Op:
    kind: str
    dtype: str
    sizes: dict[str, int]
    flags: dict[str, bool] = field(default_factory=dict)
    function: str = ""  # That of an elementwise op, or a matmul's epilogue.
    threads: int = 0

    def cells(self) -> dict[str, object]:
        cells: dict[str, object] = {"op": self.kind, "dtype": self.dtype, **self.sizes}
        cells.update({key: int(value) for key, value in self.flags.items()})
        if self.function:
            cells["epilogue" if self.kind == "matmul" else "function"] = self.function
        if self.threads:
            cells["threads"] = self.threads
        return cells


@dataclass(frozen=True)
class Row:
    """An op as the input states it. `label` names it in messages."""
    label: str
    cells: dict[str, str]
    obstacle: str = ""


def warn(text: str) -> None:
    print(f"time_ops: warning: {text}", file=sys.stderr, flush=True)


# Reading shapes


def csv_rows(name: str, text: str) -> Iterator[Row]:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1)
             if line.strip(",; \t") and not line.lstrip().startswith("#")]
    if not lines:
        return
    separator = max(",;\t", key=lines[0][1].count)

    def split(line: str) -> list[str]:
        return [cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator))]

    header = split(lines[0][1])
    if not {"op", "n", "heads"} & set(header):
        raise BadInput(f"{name}:{lines[0][0]}: expected a CSV header such as op,dtype,m,n,k, "
                       "or the JSON of `xsim tune npu WORKLOAD --candidates 1 --format json`")
    for column in filter(None, header):
        if header.count(column) > 1:
            raise BadInput(f"{name}:{lines[0][0]}: there are two columns '{column}'")
        if column not in COLUMNS and column not in OTHER_INPUT_COLUMNS:
            warn(f"{name}: ignored the column '{column}'")
    for number, line in lines[1:]:
        values = split(line)
        if values == header:
            continue
        if any(values[len(header):]):
            raise BadInput(f"{name}:{number}: has more cells than the header")
        cells = {column: value for column, value in zip(header, values) if value}
        if "op" not in header:
            cells["op"] = "attention" if "heads" in cells else "matmul"
        shown = [cells.get("op", ""), cells.get("dtype", "")]
        yield Row(f"{name}:{number}: {' '.join(filter(None, shown))}".rstrip(": "), cells)


def task_row(name: str, task: str) -> Row:
    """Reads a kernel as `xsim tune` names it: `matmul batch=1 m=8 n=64 k=32 bf16/bf16/bf16`."""
    label = f"{name} ({task})"
    found = re.fullmatch(r"(\w+) (.*) (\w+)/(\w+)/(\w+)( .*)?", task)
    if not found:
        raise BadInput(f"{label}: is not a task of `xsim tune`")
    kind, keys, dtype, weight_dtype, kv_dtype, rest = found.groups("")
    cells = {"op": {"rms_norm": "norm"}.get(kind, kind), "dtype": dtype,
             "weight_dtype": weight_dtype, "kv_dtype": kv_dtype}
    if kind in FUNCTIONS:
        cells.update(op="elementwise", function=kind)
    if cells["op"] not in SIZES:
        return Row(label, cells)
    if "images=" in keys:
        return Row(label, cells, "convolutions are not timed")
    for word in keys.replace("then ", "epilogue=").split() + re.findall(r"threads=\d+", rest):
        key, _, value = {"causal": "causal=1", "unfused": "fused=0"}.get(word, word).partition("=")
        if key == "heads":
            value, _, cells["kv_heads"] = value.partition("/")
        elif growth := re.fullmatch(r"(\d+)\.\.(\d+)", value):
            value = str((int(growth[1]) + int(growth[2])) // 2)  # The middle decode step.
        elif key == "pitch":
            continue  # The CSV has only dense rows.
        elif key not in COLUMNS and key not in OTHER_INPUT_COLUMNS:
            return Row(label, cells, f"'{word}' is not timed")
        cells[key] = value
    return Row(label, cells)


def tune_rows(name: str, text: str) -> list[Row]:
    try:
        return [task_row(op["name"], op["task"]) for op in json.loads(text)["ops"]]
    except json.JSONDecodeError as error:
        raise BadInput(f"{name}:{error.lineno}: {error.msg}") from error
    except (KeyError, TypeError) as error:
        raise BadInput(f"{name}: has no shapes; give the JSON of "
                       "`xsim tune npu WORKLOAD --candidates 1 --format json`") from error


def read_rows(name: str) -> list[Row]:
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
        text = data.decode("utf-8-sig")
        rows = tune_rows(name, text) if text.lstrip()[:1] == "{" else list(csv_rows(name, text))
    except OSError as error:
        raise BadInput(f"{name}: {error.strerror}") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise BadInput(f"{name}: is not CSV or JSON in UTF-8: {error}") from error
    if not rows:
        raise BadInput(f"{name}: has no ops")
    return rows


def size_in(row: Row, key: str) -> int:
    if key not in row.cells:
        raise BadInput(f"{row.label}: {key} is missing")
    value = row.cells[key]
    if not re.fullmatch(r"[0-9]{1,10}(\.0)?", value) or not 1 <= float(value) <= 2**32:
        raise BadInput(f"{row.label}: {key} must be a whole number from 1 to 2^32, not '{value}'")
    return int(float(value))


def flag_in(row: Row, key: str, default: bool) -> bool:
    value = row.cells.get(key, str(int(default)))
    if value not in ("0", "1", "false", "true"):
        raise BadInput(f"{row.label}: {key} must be true, false, 1 or 0, not '{value}'")
    return value in ("1", "true")


def dtype_in(row: Row, key: str, default: str) -> str:
    name = row.cells.get(key, default).removeprefix("torch.")
    return DTYPE_ALIASES.get(name, name)


def op_of(row: Row) -> Op:
    kind = row.cells.get("op")
    if kind is None:
        raise BadInput(f"{row.label}: op is missing")
    if row.obstacle or kind not in SIZES:
        raise Untimed(row.obstacle or f"the op '{kind}' is not timed")
    sizes: dict[str, int] = {}
    for key, default in SIZES[kind].items():
        if key in row.cells or default is None:
            sizes[key] = size_in(row, key)
        else:
            sizes[key] = sizes[default] if isinstance(default, str) else default
    flags = {key: flag_in(row, key, default) for key, default in FLAGS.get(kind, {}).items()}
    dtype = stored = dtype_in(row, "dtype", "bf16")
    function = ""
    if kind in ("matmul", "ffn", "attention"):
        stored = dtype_in(row, "weight_dtype", dtype)
    if kind == "attention":
        stored = dtype_in(row, "kv_dtype", stored)
        if sizes["heads"] % sizes["kv_heads"]:
            raise BadInput(f"{row.label}: heads must be a multiple of kv_heads")
        if flags["causal"] and sizes["q_len"] > sizes["kv_len"]:
            raise BadInput(f"{row.label}: kv_len must be at least q_len")
        if row.cells.get("window", "0") != "0" and size_in(row, "window") < sizes["kv_len"]:
            raise Untimed("a sliding window is not timed")
    elif kind == "matmul":
        function = row.cells.get("epilogue", "none")
        function = "" if function == "none" else function
        if row.cells.get("sparsity", "1:1") != "1:1":
            raise Untimed("sparse weights are not timed")
    elif kind == "elementwise":
        function = row.cells.get("function", "add")
        if function not in FUNCTIONS:
            raise BadInput(f"{row.label}: function must be one of {', '.join(FUNCTIONS)}, "
                           f"not '{function}'")
    if dtype not in DTYPES:
        raise Untimed(f"the dtype '{dtype}' is not timed")
    if stored != dtype:
        raise Untimed(f"{dtype} by {stored} is not timed; the operands need one dtype")
    if dtype in ("fp8", "int8") and kind != "matmul":
        raise Untimed(f"PyTorch has no {kind} in {dtype}")
    threads = size_in(row, "threads") if row.cells.get("threads", "0") != "0" else 0
    return Op(kind, dtype, sizes, flags, function, threads)


# The ops in PyTorch


class Operands:
    """Makes seeded tensors, and refuses an op whose tensors would not fit in `room` bytes."""

    def __init__(self, torch: Any, device: Any, dtype: str, room: float) -> None:
        if not hasattr(torch, DTYPES[dtype]) or (dtype == "tf32" and device.type != "cuda"):
            raise Untimed(f"PyTorch {torch.__version__} has no {dtype} on {device.type}")
        self.torch = torch
        self.device = device
        self.dtype = getattr(torch, DTYPES[dtype])
        self.value_bytes = torch.empty(0, dtype=self.dtype).element_size()
        self.room = room
        self.bytes = 0
        self.is_several_kernels = False
        self.compiled: dict[Any, Any] = {}
        torch.manual_seed(0)

    def reserve(self, *shape: int) -> None:
        self.bytes += math.prod(shape) * self.value_bytes
        if self.bytes > self.room:
            raise Untimed(f"it needs over {self.room / 2**30:.1f} GiB, half of the free memory")

    def random(self, *shape: int) -> Tensor:
        """Zeros would draw less power, and so run faster."""
        self.reserve(*shape)
        torch = self.torch
        if self.dtype == torch.int8:
            return torch.randint(-128, 128, shape, dtype=self.dtype, device=self.device)
        drawn_as = self.dtype if self.value_bytes > 1 else torch.bfloat16
        return torch.randn(shape, dtype=drawn_as, device=self.device).to(self.dtype)

    def one_kernel(self, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
        """Fuses what xsim takes for one kernel and PyTorch has only as several."""
        if self.device.type != "cuda":
            self.is_several_kernels = True
            return function
        if not self.compiled:
            self.torch.compiler.reset()  # Or earlier shapes count towards a limit on compiling.
        if function not in self.compiled:
            self.compiled[function] = self.torch.compile(function, dynamic=False, fullgraph=True)
        fused: Callable[..., Tensor] = self.compiled[function]
        return fused


def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    return gate * gate.sigmoid() * up


def rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Turns the two halves of each row, which are axis 1. `sin` has each half's sign."""
    return x * cos + x.flip(1) * sin


def rms_norm(x: Tensor, gain: Tensor) -> Tensor:
    return x * (x.square().mean(-1, keepdim=True) + 1e-6).rsqrt() * gain


def build_matmul(op: Op, make: Operands) -> Call:
    torch = make.torch
    batch, m, n, k = (op.sizes[key] for key in ("batch", "m", "n", "k"))
    is_narrow = op.dtype in ("fp8", "int8")
    if op.function and (op.function not in ("bias", "add") or not op.flags["fused"]):
        raise Untimed(f"of epilogues only a fused bias or add is timed, not this {op.function}")
    if op.function and (batch > 1 or is_narrow):
        raise Untimed("an epilogue is not timed in a batch, or in 8 bits")
    if is_narrow and batch > 1:
        raise Untimed(f"PyTorch has no batched matmul in {op.dtype}")
    make.reserve(batch, m, n)
    x, weights = make.random(batch, m, k), make.random(batch, n, k).transpose(1, 2)
    if batch > 1:
        return lambda: torch.bmm(x, weights)
    x, weights = x[0], weights[0]
    if op.dtype == "fp8":
        one = torch.ones((), device=make.device)
        scale = one / math.sqrt(k)
        return lambda: torch._scaled_mm(x, weights, one, scale, out_dtype=make.dtype)
    if op.dtype == "int8":
        if not hasattr(torch, "_int_mm"):
            raise Untimed(f"PyTorch {torch.__version__} has no int8 matmul with wide sums")
        make.reserve(3, m, n)  # The results have 32 bits.
        return lambda: torch._int_mm(x, weights)
    if op.function == "bias":
        bias = make.random(n)
        return lambda: torch.addmm(bias, x, weights)
    if op.function == "add":
        residual = make.random(m, n)
        return lambda: residual.addmm_(x, weights, beta=0.5)  # Halved, so that it stays finite.
    return lambda: torch.mm(x, weights)


def has_fused_attention(torch: Any) -> bool:
    """Grouped heads came to scaled_dot_product_attention in 2.5."""
    return [int(part) for part in torch.__version__.split(".")[:2]] >= [2, 5]


def build_attention(op: Op, make: Operands) -> Call:
    torch = make.torch
    batch, heads, kv_heads, head_dim, value_dim, q_len, kv_len = (
        op.sizes[key] for key in SIZES["attention"])
    queries = make.random(batch, heads, q_len, head_dim)
    keys = make.random(batch, kv_heads, kv_len, head_dim)
    values = make.random(batch, kv_heads, kv_len, value_dim)
    make.reserve(batch, heads, q_len, value_dim)
    is_masked = op.flags["causal"] and q_len > 1  # The last query sees all keys.
    if op.flags["fused"]:
        options: dict[str, Any] = {"enable_gqa": heads != kv_heads}
        if is_masked and q_len == kv_len:
            options["is_causal"] = True
        elif is_masked:  # is_causal would line the queries up with the first keys, not the last.
            masks = importlib.import_module("torch.nn.attention.bias")
            options["attn_mask"] = masks.causal_lower_right(q_len, kv_len)
        return lambda: torch.nn.functional.scaled_dot_product_attention(
            queries, keys, values, **options)

    make.reserve(2, batch, heads, q_len, kv_len)
    grouped = (queries / math.sqrt(head_dim)).view(batch, kv_heads, -1, head_dim)
    hidden = None
    if is_masked:
        hidden = torch.ones(q_len, kv_len, dtype=torch.bool, device=make.device)
        hidden = hidden.triu(kv_len - q_len + 1)

    def unfused() -> Tensor:
        scores = grouped @ keys.transpose(2, 3)
        if hidden is not None:
            scores.view(batch, heads, q_len, kv_len).masked_fill_(hidden, -math.inf)
        return (scores.softmax(-1) @ values).view(batch, heads, q_len, value_dim)

    return unfused


def build_ffn(op: Op, make: Operands) -> Call:
    if op.flags["fused"]:
        raise Untimed("PyTorch has no fused ffn")
    m, hidden, intermediate = (op.sizes[key] for key in SIZES["ffn"])
    make.reserve(m, 3 * intermediate + hidden)
    x = make.random(m, hidden).div_(math.sqrt(hidden))
    gate, up = make.random(intermediate, hidden).T, make.random(intermediate, hidden).T
    down = make.random(hidden, intermediate).T
    gated = make.one_kernel(swiglu)
    return lambda: gated(x @ gate, x @ up) @ down


def build_row_op(op: Op, make: Operands) -> Call:
    torch, functional = make.torch, make.torch.nn.functional
    m, n = op.sizes["m"], op.sizes["n"]
    name = op.function or op.kind
    make.reserve(m, n)
    x = make.random(m, n)
    if name == "rope":
        if n % 2:
            raise Untimed("rope needs an even n")
        halves, cos, sin = x.view(m, 2, n // 2), make.random(n // 2), make.random(2, n // 2)
        turn = make.one_kernel(rope)
        return lambda: turn(halves, cos, sin)
    if name == "layer_norm":
        gain, bias = make.random(n), make.random(n)
        return lambda: functional.layer_norm(x, (n,), gain, bias)
    if name == "norm" and hasattr(functional, "rms_norm"):
        gain = make.random(n)
        return lambda: functional.rms_norm(x, (n,), gain, 1e-6)
    if name in ("norm", "swiglu", "add", "multiply", "divide", "bias", "scale"):
        other = make.random(n) if name in ("norm", "bias", "scale") else make.random(m, n)
        if name in ("norm", "swiglu"):
            binary = make.one_kernel(rms_norm if name == "norm" else swiglu)
        else:
            binary = getattr(torch, {"bias": "add", "scale": "multiply"}.get(name, name))
        return lambda: binary(x, other)
    unary = {"softmax": lambda rows: rows.softmax(-1), "convert": torch.clone,
             "silu": functional.silu, "gelu": functional.gelu}.get(name) or getattr(torch, name)
    return lambda: unary(x)


def build(op: Op, make: Operands) -> Call:
    """A call that runs the op on new tensors of its own."""
    builders = {"matmul": build_matmul, "attention": build_attention, "ffn": build_ffn}
    return builders.get(op.kind, build_row_op)(op, make)


# Timing


def cpu_samples(op: Op, make: Operands, seconds: float) -> list[float]:
    make.torch.set_num_threads(op.threads)
    call = build(op, make)

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - start) / calls

    call()
    calls = math.ceil(min(SAMPLE_S, seconds) / sample(1))
    samples: list[float] = []
    while len(samples) < FEWEST_SAMPLES or sum(samples) * calls < seconds:
        samples.append(sample(calls))
    return samples


def graph_samples(torch: Any, calls: list[Call], flush: Tensor, replays: int) -> list[float]:
    """The seconds a call, for each replay of a graph of them."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = [call() for call in calls]  # Kept, so that no two share their memory.
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(replays + 1)]
    for start, end in events:
        flush.sum()  # Only reads, so that it leaves no lines for the op to write back.
        start.record()
        graph.replay()
        end.record()
    torch.cuda.synchronize()
    return [start.elapsed_time(end) / 1e3 / len(results) for start, end in events[1:]]


def cuda_samples(op: Op, make: Operands, seconds: float) -> list[float]:
    torch = make.torch
    torch.backends.cuda.matmul.allow_tf32 = op.dtype == "tf32"
    torch.backends.cuda.enable_math_sdp(False)  # That fallback is not fused.
    cache_bytes = getattr(torch.cuda.get_device_properties(make.device), "L2_cache_size", 2**27)
    flush = torch.ones(cache_bytes, dtype=torch.float32, device=make.device)  # Four caches.
    calls = [build(op, make)]
    calls[0]()  # Compiles and chooses kernels, which a capture may not.
    once = min(graph_samples(torch, calls, flush, 3))
    count = min(math.ceil(SAMPLE_S / once), MAX_CALLS_IN_GRAPH, int(make.room // make.bytes))
    calls += [build(op, make) for _ in range(count - 1)]
    replays = max(FEWEST_SAMPLES, math.ceil(seconds / max(once * count, SAMPLE_S)))
    return graph_samples(torch, calls, flush, replays)


class Timer:
    def __init__(self, device: str, threads: int | None, seconds: float) -> None:
        try:
            self.torch: Any = importlib.import_module("torch")
        except ImportError as error:
            raise BadInput(f"{sys.executable} cannot import PyTorch: {error}") from error
        torch = self.torch
        torch.set_grad_enabled(False)
        self.is_cuda = device != "cpu"
        self.seconds = seconds
        self.threads = threads or torch.get_num_threads()
        if self.is_cuda:
            index, count = int(device.partition(":")[2] or 0), torch.cuda.device_count()
            if index >= count:
                raise BadInput(f"--device {device}: PyTorch {torch.__version__} finds {count} "
                               "CUDA devices; --device cpu times the processor")
            torch.cuda.set_device(index)
        self.device = torch.device(device)
        self.name = torch.cuda.get_device_name() if self.is_cuda else "cpu"
        self.stack = "cuda-graph" if self.is_cuda else "mkl"
        self.source = f"PyTorch {torch.__version__} as {self.stack}"

    def free_bytes(self) -> int:
        if self.is_cuda:
            self.torch.cuda.empty_cache()
            return int(self.torch.cuda.mem_get_info()[0])
        with contextlib.suppress(OSError):
            if found := re.search(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text()):
                return int(found[1]) * 1024
        return sys.maxsize

    def as_timed(self, op: Op) -> Op:
        """The op as this device runs it, which is what its row must say."""
        if op.kind == "attention" and not has_fused_attention(self.torch):
            op = replace(op, flags={**op.flags, "fused": False})
        return replace(op, threads=0 if self.is_cuda else op.threads or self.threads)

    def samples(self, label: str, op: Op) -> list[float]:
        if op.threads > (os.cpu_count() or op.threads):
            raise Untimed(f"this computer has fewer than {op.threads} threads")
        make = Operands(self.torch, self.device, op.dtype, self.free_bytes() / 2)
        try:
            samples = (cuda_samples if self.is_cuda else cpu_samples)(op, make, self.seconds)
        except (RuntimeError, ValueError, TypeError, AttributeError) as error:
            # These are how PyTorch's versions say that they lack a kernel, or the memory.
            reason = str(error).strip().partition("\n")[0]
            if op.kind == "attention" and re.search("Invalid backend|No available kernel", reason):
                reason = "no fused kernel takes these heads; try fused: false"
            raise Untimed(f"PyTorch cannot run it in {op.dtype}: {reason}") from error
        if make.is_several_kernels:
            warn(f"{label}: PyTorch runs more kernels for it than xsim does")
        return samples


def time_ops(ops: list[tuple[str, Op]], timer: Timer) -> list[dict[str, object]]:
    """The rows of the output. Each is printed as it comes."""
    print(f"{timer.name}, {timer.source}\n{'median us':>12}  spread  op", flush=True)
    timed = []
    for label, asked in ops:
        op = timer.as_timed(asked)
        try:
            samples = timer.samples(label, op)
        except Untimed as reason:
            warn(f"skipped {label}: {reason}")
            continue
        if op.flags != asked.flags:
            warn(f"{label}: timed and saved as unfused; fused attention needs PyTorch 2.5")
        low, median, high = statistics.quantiles(samples)
        keys = " ".join(f"{key}={value}" for key, value in op.cells().items()).removeprefix("op=")
        print(f"{median * 1e6:12.2f}  {(high - low) / median:6.1%}  {keys}", flush=True)
        timed.append({"device": timer.name, "source": timer.source, **op.cells(),
                      "time_us": f"{median * 1e6:.3f}"})
    return timed


# The command


def check_output(output: Path, shapes: str) -> None:
    """Fails before the timing for what would fail after it."""
    if os.path.exists(output):
        if not output.is_file():
            raise BadInput(f"{output}: is not a plain file")
        if shapes != "-" and output.samefile(shapes):
            raise BadInput(f"{output}: is also the input")
        if not os.access(output, os.W_OK):
            raise BadInput(f"{output}: is read-only")
    folder = Path(os.path.realpath(output)).parent
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise BadInput(f"{output}: {folder} is not a folder that can be written")


def save(output: Path, rows: list[dict[str, object]]) -> None:
    text = io.StringIO()
    used = [column for column in COLUMNS if any(column in row for row in rows)]
    writer = csv.DictWriter(text, used, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    target = Path(os.path.realpath(output))
    draft = target.with_name(f".time_ops.{os.getpid()}")
    try:
        draft.write_text(text.getvalue(), encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"{output}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", help="the JSON of `xsim tune`, or a CSV with the columns of "
                                       "`xsim validate`; - is standard input")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="CSV")
    parser.add_argument("--device", default="cuda", help="cuda (the default), cuda:N or cpu")
    parser.add_argument("--threads", type=int, metavar="N",
                        help="on a CPU, for ops without `threads`; default: PyTorch's")
    parser.add_argument("--sample-ms", type=int, default=200, metavar="N",
                        help="how long each op is timed; default: 200")
    arguments = parser.parse_args(words)
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", arguments.device):
        parser.error(f"--device must be cuda, cuda:N or cpu, not '{arguments.device}'")
    if arguments.threads is not None and (arguments.threads < 1 or arguments.device != "cpu"):
        parser.error("--threads must be at least 1, and needs --device cpu")
    if not 1 <= arguments.sample_ms <= 60_000:
        parser.error("--sample-ms must be from 1 to 60000")
    return arguments


def run(arguments: argparse.Namespace) -> None:
    rows = read_rows(arguments.shapes)
    check_output(arguments.output, arguments.shapes)
    ops = []
    for row in rows:
        try:
            ops.append((row.label, op_of(row)))
        except Untimed as reason:
            warn(f"skipped {row.label}: {reason}")
    if ops:
        timer = Timer(arguments.device, arguments.threads, arguments.sample_ms / 1e3)
        if timed := time_ops(ops, timer):
            save(arguments.output, timed)
            print(f"Timed {len(timed)} of {len(rows)} ops. Next: "
                  f"xsim validate CONFIG {arguments.output} --set stack={timer.stack}")
            return
    raise BadInput(f"{arguments.shapes}: none of its ops could be timed")


def main(words: list[str]) -> int:
    try:
        run(parse_arguments(words))
    except BadInput as error:
        print(f"time_ops: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
