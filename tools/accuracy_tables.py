"""The measured tables, and what is fitted to each."""

from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared/silicon"
SYSTEMS = ROOT.parent / "shared/systems"
FITS = ROOT / "configs/fits"
WORK = ROOT / "build/accuracy"


class Table(NamedTuple):
    """How a table was timed, and the keys of that stack which its fit moves."""

    stack: str
    keys: list[str]
    # The bundled stack that takes those of the values for which it has a line that says `fitted`.
    copies_to: str = ""


MATMUL = ["launch_overhead", "block_overhead", "result_instructions"]
EAGER = ["op_overhead", "block_overhead", "result_instructions"]
WEIGHTS_ONLY = [*MATMUL, "quantised_overhead", "unpack_instructions"]
FP8 = [*MATMUL, "fp8_overhead", "rest"]
VLLM_FP8 = [*MATMUL, "fp8_row_step", "operand_activity"]
FP4 = [*FP8, "quantised_overhead", "fp4_row_step"]
ATTENTION = ["attention_overhead", "score_instructions"]
PREFILL = [*ATTENTION, "prefill_instructions"]
DECODE = [*ATTENTION, "decode_instructions"]
FP8_PREFILL = [*PREFILL, "cache_instructions"]
FP8_DECODE = [*DECODE, "cache_instructions"]
EXPERTS = [*EAGER, "operand_activity"]

# Where two tables copy one key to a stack, the later one's value stays.
TABLES = {
    "a100_pcie_40gb.torch_bmm": Table("pytorch-bmm-128", EAGER),
    "a100_pcie_40gb.torch_linear": Table("pytorch-eager", EAGER),
    "a100_pcie_80gb.torch_bmm": Table("pytorch-bmm", EAGER),
    "a100_pcie_80gb.torch_linear": Table("pytorch-eager", EAGER),
    "a100_sxm.llmcompass_matmul": Table("pytorch-eager", EAGER),
    "a100_sxm.trtllm_gemm": Table("serving-ampere", WEIGHTS_ONLY, "serving-ampere"),
    "a100_sxm.trtllm_quant_sweep": Table("serving-ampere", WEIGHTS_ONLY),
    "a100_sxm.vllm_decode": Table("vllm-ampere", DECODE, "serving-ampere"),
    "a100_sxm.vllm_prefill": Table("vllm-ampere", PREFILL, "serving-ampere"),
    "h100_sxm.torch_bmm": Table("pytorch-bmm", EAGER),
    "h100_sxm.torch_linear": Table("pytorch-linear-hopper", EAGER),
    "h100_sxm.trtllm_moe": Table("serving-hopper", [*EXPERTS, "scale_instructions"],
                                 "serving-hopper"),
    "h200_sxm.trtllm_quant_sweep": Table("serving-hopper",
                                         [*WEIGHTS_ONLY, "integer_overhead", "fp8_overhead",
                                          "fragment_instructions", "operand_activity"],
                                         "serving-hopper"),
    "h100_sxm.trtllm_gemm": Table("serving-hopper", FP8, "serving-hopper"),
    "h100_sxm.trtllm_quant_sweep": Table("serving-hopper", FP8),
    "h100_sxm.trtllm_decode": Table("tensorrt-llm", [*FP8_DECODE, "dot_instructions"],
                                    "tensorrt-llm"),
    "h100_sxm.trtllm_prefill": Table("tensorrt-llm", FP8_PREFILL, "tensorrt-llm"),
    "h100_sxm.trtllm_mla_decode": Table("tensorrt-llm", FP8_DECODE),
    "h100_sxm.trtllm_mla_prefill": Table("tensorrt-llm", PREFILL),
    "h100_sxm.vllm_moe": Table("serving-hopper", [*EXPERTS, "scale_instructions"]),
    "h100_sxm.vllm_gemm": Table("vllm-hopper", VLLM_FP8, "vllm-hopper"),
    "h100_sxm.vllm_quant_sweep": Table("vllm-hopper", VLLM_FP8),
    "h100_sxm.vllm_decode": Table("vllm-hopper", FP8_DECODE, "serving-hopper"),
    "h100_sxm.vllm_prefill": Table("vllm-hopper", FP8_PREFILL, "serving-hopper"),
    "b200_sxm.trtllm_gemm": Table("serving-blackwell", FP4, "serving-blackwell"),
    "b200_sxm.trtllm_quant_sweep": Table("serving-blackwell", FP4),
    "b200_sxm.trtllm_decode": Table("serving-blackwell", [*FP8_DECODE, "dot_instructions"],
                                    "serving-blackwell"),
    "b200_sxm.trtllm_prefill": Table("serving-blackwell", FP8_PREFILL, "serving-blackwell"),
    "b200_sxm.trtllm_moe": Table("serving-blackwell", EXPERTS),
    "rtx_pro_6000.vllm_gemm": Table("vllm-rtx", [*MATMUL, "quantised_overhead", "fp8_row_step",
                                                 "fp4_row_step"], "vllm-rtx"),
    "mi300x.aiter_gemm": Table("aiter", [*MATMUL, "scale_instructions"], "aiter"),
    "mi300x.aiter_bmm": Table("aiter", ["launch_overhead", "result_instructions"]),
    "t4.deepbench_int8": Table("cublas-dp4a", MATMUL),
    "t4.deepbench_train": Table("cublas-queue", MATMUL),
    "t4.torch_bmm": Table("pytorch-bmm-64", EAGER),
    "t4.torch_linear": Table("pytorch-linear", EAGER),
}
# It has one table, so `xsim calibrate` fits its hardware and its stack.
CPU_TABLE, CPU_STACK = "xeon_phi_7250.deepbench_train", "mkl"

# The presets with hardware values of their own. Others take their relative's, and fit only stacks.
CHIPS = ["a100", "h100", "b200", "rtx-pro-6000", "mi300x", "t4"]
# A row of these takes seconds, so fewer are fitted and scored.
SLOW = ["mi300x"]
RELATIVES = {"a100-pcie-40gb": "a100", "a100-pcie-80gb": "a100", "h200": "h100"}
# This table is for its kernels alone, so that the chip stays a prediction.
KERNELS_ONLY = "h200_sxm.trtllm_quant_sweep"

# The tables that each preset is scored on as it is shipped, with its own stack.
SHIPPED = [f"{device}_sxm.{kind}" for device in ("a100", "h100")
           for kind in ("trtllm_gemm", "vllm_decode", "vllm_prefill")]
SHIPPED += [f"b200_sxm.trtllm_{kind}" for kind in ("gemm", "decode", "prefill")]
SHIPPED += ["rtx_pro_6000.vllm_gemm", "mi300x.aiter_gemm", "t4.deepbench_train", KERNELS_ONLY]

# The stack that timed whole models, and the files that take values from their fit.
ENGINES = {
    "a100": ("engine-ampere", ["configs/stacks/engine-ampere.yaml"]),
    "h100": ("engine-hopper", ["configs/stacks/engine-hopper.yaml"]),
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


def chip_of(table: str) -> str:
    return RELATIVES.get(preset_of(table), preset_of(table))


def path_of(table: str) -> Path:
    return next(path for path in (DATA / f"{table}.csv", SYSTEMS / f"{table}.csv") if path.exists())


def kind_of(table: str) -> str:
    if table.endswith("moe"):
        return "Experts"
    return "Attention" if table.endswith(("decode", "prefill")) else "Matmul"
