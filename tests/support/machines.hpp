#pragma once

namespace xsim::test {

/// npu with eight slices of cache before its memory.
constexpr const char* cached_npu =
    "extends: npu\ncomponents:\n  noc: {next: l2}\n"
    "  l2: {type: cache, count: 8, size: 512 KiB, line: 256 B, mshrs: 256, next: hbm}";

constexpr const char* npu_with_pim =
    "extends: npu\ncomponents:\n"
    "  pim: {type: simd, count: 512, width: 256 bit, rates: {bf16: 2}, clock: 400 MHz, next: hbm}";

constexpr const char* npu_of_two_dies =
    "extends: npu\ncomponents:\n  noc: {dies: 2, die_link_width: 64 B}\n"
    "  hbm: {count: 2, channels: 16}";

constexpr const char* npu_with_accumulators =
    "extends: npu\ncomponents:\n  array: {next: [buffer, sums]}\n"
    "  sums: {type: scratchpad, count: 4, size: 512 KiB, banks: 4}";

constexpr const char* npu_with_two_arrays =
    "extends: npu\ncomponents:\n  integer: {type: systolic, count: 4, rows: 256, cols: 256, "
    "overlap_folds: true, rates: {fp32: 0, tf32: 0, fp16: 0, bf16: 0, fp8: 0}}";

}  // namespace xsim::test
