"""The values that a joint fit may move, and their bounds."""

import math
import re
from typing import NamedTuple

NUMBER = r"(?<![\w.])\d+(?:\.\d+)?"


class Knob(NamedTuple):
    """A position runs from 0 to 1 between the bounds, about evenly in what it adds to a time."""

    low: float
    high: float
    unit: str = ""
    # A rate's reciprocal adds to a time, and an energy's logarithm.
    scale: str = "linear"

    def warp(self, value: float) -> float:
        if self.scale == "log":
            return math.log(value)
        return 1 / value if self.scale == "rate" else value

    def position_of(self, text: str) -> float:
        # A map of energies goes by its entry for fp16, and keeps its ratios.
        number = float(re.findall(NUMBER, re.split(r"\bfp16:", text)[-1])[0])
        if self.unit == "us" and text.endswith("ns"):
            number /= 1000
        low, high = self.warp(self.low), self.warp(self.high)
        return min(1.0, max(0.0, (self.warp(number) - low) / (high - low)))

    def value_at(self, position: float) -> float:
        warped = self.warp(self.low) + position * (self.warp(self.high) - self.warp(self.low))
        return math.exp(warped) if self.scale == "log" else self.warp(warped)

    def text_at(self, position: float, present: str) -> str:
        value = self.value_at(position)
        if "{" in present:
            factor = value / self.value_at(self.position_of(present))
            return re.sub(NUMBER, lambda each: f"{float(each[0]) * factor:.3g}", present)
        is_whole = self.unit == "cycles" or self.scale == "rate" or self.high > 100
        return f"{round(value, 0 if is_whole else 2):g} {self.unit}".strip()


HARDWARE = {
    "leakage": Knob(10, 80, "mW", "log"),
    "tensor.command_overhead": Knob(0, 400, "cycles"),
    "tensor.mac_energy": Knob(0.2, 4, "pJ", "log"),
    "lanes.command_overhead": Knob(0, 800, "cycles"),
    "lanes.issue_share": Knob(0, 1),
    "lanes.mac_energy": Knob(1, 24, "pJ", "log"),
    "noc.link_width": Knob(24, 128, "B", "rate"),
    "noc.latency": Knob(60, 400, "cycles"),
}

STACK = {
    "launch_overhead": Knob(0.5, 8, "us"),
    "op_overhead": Knob(0, 80, "us"),
    "attention_overhead": Knob(0, 15, "us"),
    "quantised_overhead": Knob(0, 15, "us"),
    "fp8_overhead": Knob(0, 15, "us"),
    "integer_overhead": Knob(0, 15, "us"),
    "block_overhead": Knob(0, 4, "us"),
    "result_instructions": Knob(0, 48),
    "score_instructions": Knob(0, 12),
    "cache_instructions": Knob(0, 12),
    "dot_instructions": Knob(0, 12),
    "unpack_instructions": Knob(0, 16),
    "scale_instructions": Knob(0, 12),
    "fragment_instructions": Knob(0, 2),
    "prefill_instructions": Knob(0, 6000),
    "decode_instructions": Knob(0, 6000),
    "fp8_row_step": Knob(256, 8192, scale="rate"),
    "fp4_row_step": Knob(64, 8192, scale="rate"),
    "rest": Knob(10, 5000, "us", "log"),
    "operand_activity": Knob(0.2, 1),
}
