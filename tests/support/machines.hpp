#pragma once

namespace xsim::test {

/// npu with eight slices of cache before its memory.
constexpr const char* cached_npu =
    "extends: npu\ncomponents:\n  noc: {next: l2}\n"
    "  l2: {type: cache, count: 8, size: 512 KiB, line: 256 B, mshrs: 256, next: hbm}";

}  // namespace xsim::test
