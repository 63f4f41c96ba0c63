"""Where a precision's gain over bf16 ends, measured and predicted, in the `quant_sweep` tables."""

import math
import statistics
from itertools import accumulate
from typing import Any, NamedTuple

TABLES = [f"{device}_sxm.trtllm_quant_sweep" for device in ("a100", "h100", "h200", "b200")]
WORTHWHILE = 1.25


class Curve(NamedTuple):
    """The gains of one dtype on one shape of weights, by m."""

    dtype: str
    shape: str
    sizes: list[int]
    measured: list[float]
    predicted: list[float]

    def end_of(self, gains: list[float]) -> float:
        """The m that best parts the worthwhile gains from the others, so one noisy row does not.

        It is the first or the last m if the gain is worthwhile nowhere or everywhere.
        """
        margins = [math.log(gain / WORTHWHILE) for gain in gains]
        sums = [0, *accumulate(margins)]
        count = sums.index(max(sums))
        if count in (0, len(gains)):
            return self.sizes[max(0, count - 1)]
        low, high = self.sizes[count - 1:count + 1]
        part = margins[count - 1] / (margins[count - 1] - margins[count])
        return float(low * (high / low) ** part)

    def falls(self) -> bool:
        return self.sizes[0] < self.end_of(self.measured) < self.sizes[-1]

    def factor(self) -> float:
        ratio = self.end_of(self.predicted) / self.end_of(self.measured)
        return max(ratio, 1 / ratio)

    def regrets(self) -> list[float]:
        return [0 if (real > 1) == (guess > 1) else max(real, 1 / real) - 1
                for real, guess in zip(self.measured, self.predicted)]


def curves_of(rows: list[Any]) -> list[Curve]:
    """`rows` are those of `xsim validate`."""
    groups: dict[tuple[str, str], dict[int, Any]] = {}
    for row in rows:
        weights = row["weight_dtype"]
        dtype = weights if weights == row["dtype"] else f"w{weights[-1]}a16"
        groups.setdefault((dtype, f"{row['n']} × {row['k']}"), {})[int(row["m"])] = row
    return [Curve(dtype, shape, sorted(own),
                  *([groups["bf16", shape][m][key] / own[m][key] for m in sorted(own)]
                    for key in ("measured_us", "predicted_us")))
            for (dtype, shape), own in groups.items() if dtype != "bf16"]


def summary_row(curves: list[Curve]) -> list[str]:
    factors = [curve.factor() for curve in curves if curve.falls()]
    regret = statistics.mean(each for curve in curves for each in curve.regrets())
    return [str(len(curves)), str(len(factors)), str(sum(each <= 1.5 for each in factors)),
            f"{statistics.median(factors):.2f}" if factors else "", f"{100 * regret:.1f}%"]


def ends_text(curve: Curve) -> str:
    def text(gains: list[float]) -> str:
        end = curve.end_of(gains)
        return {curve.sizes[0]: "none", curve.sizes[-1]: "all"}.get(round(end), f"{end:.0f}")

    return f"{text(curve.predicted)} for {text(curve.measured)}" if curve.falls() else ""
