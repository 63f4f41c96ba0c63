// Takes the place of host.cpp in a build without hwloc.
#include "sim/base/optional_library.hpp"
#include "sim/native/host.hpp"

namespace xsim::kernels {
namespace {

[[noreturn]] void refuse_host() {
  throw InputError({"native kernels"}, built_without("hwloc", "libhwloc-dev"));
}

}  // namespace

const Host& host() { refuse_host(); }

void bind_this_thread(std::optional<Count> /*core*/) { refuse_host(); }

}  // namespace xsim::kernels
