#pragma once

namespace xsim::test {

/// The native kernels against oneDNN and against the memory's bandwidth, and the FFN's fusion.
void benchmark_kernels();

}  // namespace xsim::test
