#include "sim/native/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

namespace xsim::kernels {
namespace {

void* find_function(const char* name) {
  void* library = dlopen(XSIM_DNNL_SONAME, RTLD_LAZY);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr)
    throw ValueError(
        fmt::format("cannot load oneDNN: {}; install libdnnl-dev (Debian's name)", dlerror()));
  return function;
}

/// oneDNN takes its number of threads from OpenMP.
template <class Call>
void call_on_threads(Count threads, Call call) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(static_cast<int>(threads));
  const dnnl_status_t status = call();
  omp_set_num_threads(before);
  if (status != dnnl_success)
    throw ValueError(fmt::format("oneDNN failed with status {}", static_cast<int>(status)));
}

}  // namespace

void library_gemm(const MatmulShape& shape, const float* input, const float* weights, float* sums,
                  Count threads) {
  static const auto gemm = reinterpret_cast<decltype(&dnnl_sgemm)>(find_function("dnnl_sgemm"));
  call_on_threads(threads, [&] {
    return gemm('N', 'T', shape.m, shape.n, shape.k, 1, input, shape.k, weights, shape.k, 0, sums,
                shape.n);
  });
}

void library_gemm(const MatmulShape& shape, const std::int8_t* input, const std::int8_t* weights,
                  std::int32_t* sums, Count threads) {
  static const auto gemm =
      reinterpret_cast<decltype(&dnnl_gemm_s8s8s32)>(find_function("dnnl_gemm_s8s8s32"));
  constexpr std::int32_t no_offset = 0;
  call_on_threads(threads, [&] {
    return gemm('N', 'T', 'F', shape.m, shape.n, shape.k, 1, input, shape.k, 0, weights, shape.k, 0,
                0, sums, shape.n, &no_offset);
  });
}

}  // namespace xsim::kernels
