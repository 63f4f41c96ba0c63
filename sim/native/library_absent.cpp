// Takes the place of library.cpp in a build without oneDNN.
#include "sim/base/optional_library.hpp"
#include "sim/native/library.hpp"

namespace xsim::kernels {
namespace {

[[noreturn]] void refuse_gemm() { throw ValueError(built_without("oneDNN", "libdnnl-dev")); }

}  // namespace

void library_gemm(const MatmulShape& /*shape*/, const float* /*input*/, const float* /*weights*/,
                  float* /*sums*/, Count /*threads*/) {
  refuse_gemm();
}

void library_gemm(const MatmulShape& /*shape*/, const std::int8_t* /*input*/,
                  const std::int8_t* /*weights*/, std::int32_t* /*sums*/, Count /*threads*/) {
  refuse_gemm();
}

}  // namespace xsim::kernels
