"""The measured tables, and how each is fitted and scored."""

from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared/silicon"
SYSTEMS = ROOT.parent / "shared/systems"
FITS = ROOT / "configs/fits"
WORK = ROOT / "build/accuracy"


class Table(NamedTuple):
    """The stack that timed it, and the errors of the data's own fitted roofline, in percent."""

    stack: str
    roofline_median: float
    roofline_mean: float


TABLES = {
    "a100_pcie_40gb.torch_bmm": Table("pytorch-bmm-128", 18.1, 27.4),
    "a100_pcie_40gb.torch_linear": Table("pytorch-eager", 7.8, 12.3),
    "a100_pcie_80gb.torch_bmm": Table("pytorch-bmm", 8.5, 13.3),
    "a100_pcie_80gb.torch_linear": Table("pytorch-eager", 4.1, 6.3),
    "a100_sxm.llmcompass_matmul": Table("pytorch-eager", 3.1, 3.0),
    "a100_sxm.trtllm_gemm": Table("serving-ampere", 8.7, 18.2),
    "a100_sxm.trtllm_quant_sweep": Table("serving-ampere", 9.8, 11.9),
    "a100_sxm.vllm_decode": Table("vllm-ampere", 12.1, 24.2),
    "a100_sxm.vllm_prefill": Table("vllm-ampere", 9.7, 16.4),
    "h100_sxm.torch_bmm": Table("pytorch-bmm", 10.6, 13.5),
    "h100_sxm.torch_linear": Table("pytorch-eager", 2.9, 6.9),
    "h100_sxm.trtllm_decode": Table("tensorrt-llm", 24.2, 34.8),
    "h100_sxm.trtllm_gemm": Table("serving-hopper", 10.6, 22.8),
    "h100_sxm.trtllm_prefill": Table("tensorrt-llm", 21.2, 27.3),
    "h100_sxm.trtllm_quant_sweep": Table("serving-hopper", 15.0, 18.1),
    "h100_sxm.vllm_decode": Table("vllm-hopper", 16.6, 26.1),
    "h100_sxm.vllm_gemm": Table("vllm-hopper", 17.0, 27.3),
    "h100_sxm.vllm_prefill": Table("vllm-hopper", 29.0, 30.7),
    "h100_sxm.vllm_quant_sweep": Table("vllm-hopper", 10.6, 12.7),
    "t4.deepbench_int8": Table("cublas-dp4a", 6.2, 20.0),
    "t4.deepbench_train": Table("cublas-queue", 11.1, 14.4),
    "t4.torch_bmm": Table("pytorch-bmm-64", 19.1, 21.7),
    "t4.torch_linear": Table("pytorch-linear", 14.4, 17.4),
    "xeon_phi_7250.deepbench_train": Table("mkl", 4.1, 11.3),
}

SHIPPED = [f"{device}_sxm.{kind}" for device in ("a100", "h100")
           for kind in ("trtllm_gemm", "trtllm_quant_sweep", "vllm_decode", "vllm_prefill")]

# The tables in SYSTEMS, which have no fit of their own. Each is scored with its preset.
BLACKWELL = [f"b200_sxm.trtllm_{kind}" for kind in ("gemm", "quant_sweep", "decode", "prefill")]
BLACKWELL += ["rtx_pro_6000.vllm_gemm"]

# A table, and the config of another chip that predicts it.
TRANSFERS = {
    "h100_sxm.trtllm_gemm": "a100",
    "h100_sxm.vllm_decode": "a100",
    "h100_sxm.vllm_prefill": "a100",
    "h100_sxm.torch_linear": "configs/fits/a100_pcie_80gb.torch_linear.yaml",
    "h100_sxm.torch_bmm": "configs/fits/a100_pcie_80gb.torch_bmm.yaml",
}


# The files that hold a preset's fitted values, and those that copy some of them.
PRESET_FILES = {
    "a100": ["configs/a100.yaml", "configs/stacks/serving-ampere.yaml", "configs/v100.yaml"],
    "h100": ["configs/h100.yaml", "configs/stacks/serving-hopper.yaml", "configs/h200.yaml"],
    "b200": ["configs/b200.yaml", "configs/stacks/serving-blackwell.yaml"],
    "rtx-pro-6000": ["configs/rtx-pro-6000.yaml", "configs/stacks/vllm-rtx.yaml"],
}
# The stack that timed whole models, and the files that take values from their fit.
ENGINES = {
    "a100": ("engine-ampere", ["configs/stacks/serving-ampere.yaml"]),
    "h100": ("engine-hopper", ["configs/stacks/serving-hopper.yaml"]),
}

# The files that take values from the fit to a preset's collectives, and the keys of those.
NETWORK_FILES = {
    "a100": ["configs/components/nvlink3.yaml", "configs/stacks/serving-ampere.yaml"],
    "h100": ["configs/components/nvlink4.yaml", "configs/stacks/serving-hopper.yaml"],
    "b200": ["configs/components/nvlink5.yaml", "configs/stacks/serving-blackwell.yaml"],
}
LIBRARIES = ["nccl", "vllm", "trtllm"]
NETWORK_KEYS = [f"link.{key}" for key in ("latency", "core_bandwidth", "reduction_bandwidth")]
NETWORK_KEYS += [f"stack.{key}_latency" for key in ("ll128", "fence", "drain")]
NETWORK_KEYS += [f"stack.{library}_overhead" for library in LIBRARIES]
# The only table with rows across two nodes.
TWO_NODES = "h100_sxm.vidur_collectives"

# The table of a systolic chip, what is assumed of its measurement, and what its fit may move.
TPU_TABLE = SYSTEMS / "tpu_v4.jax_medium.csv"
TPU_ASSUMED = ["mxu.count=4", "vpu.count=1", "vmem.count=1", "stack.buffering=1"]
TPU_FREE = ["stack.launch_overhead=0us..2us", "noc.latency=10ns..500ns",
            "vmem.requests_in_flight=8..256", "mxu.command_overhead=0cycles..400cycles"]


def preset_of(table: str) -> str:
    return table.split(".")[0].removesuffix("_sxm").replace("_", "-")


def folder_of(table: str) -> Path:
    return SYSTEMS if table in BLACKWELL else DATA


def is_attention(table: str) -> bool:
    return table.endswith(("decode", "prefill"))
