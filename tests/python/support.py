"""What the tests and the benchmark of the package share."""

import ctypes
import gc
import os
import subprocess
import sys
from pathlib import Path

import xsim

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(xsim.__file__).parent / "bin/xsim"
MATMUL = {"name": "small", "ops": [{"op": "matmul", "m": 8, "n": 64, "k": 64}]}


def program(*words: str) -> str:
    return subprocess.check_output([PROGRAM, *words], text=True)


def descendants(process: int) -> list[int]:
    children = [int(child) for file in Path(f"/proc/{process}/task").glob("*/children")
                for child in file.read_text().split()]
    return children + [below for child in children for below in descendants(child)]


def mixed_calls(count: int) -> None:
    """Results and errors in turn."""
    for i in range(count):
        try:
            xsim.run("npu", MATMUL, fidelity="roofline", set={"hbm.channels": i % 2})
        except xsim.InputError:
            pass


class MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def resources() -> dict[str, int]:
    """What this process and its servers hold."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    counts = mallinfo().counts
    servers = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return {
        # hblkhd and uordblks: what is in use, mapped and on the heap.
        "heap bytes": counts[4] + counts[7],
        "Python objects": sys.getallocatedblocks(),
        "open files": sum(len(os.listdir(f"/proc/{each}/fd")) for each in ["self", *servers]),
        "servers": len(servers),
        "servers' pages": sum(map(anonymous_pages, servers))}


def anonymous_pages(process: str) -> int:
    """From the page tables, since the counts in statm are approximate."""
    words = Path(f"/proc/{process}/smaps_rollup").read_text().split()
    return int(words[words.index("Anonymous:") + 1]) * 1024 // os.sysconf("SC_PAGE_SIZE")
