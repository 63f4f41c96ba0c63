// Takes the place of onnx_graph.cpp in a build without ONNX.
#include "sim/base/optional_library.hpp"
#include "sim/frontend/import/onnx_graph.hpp"

namespace xsim {

OnnxGraph read_onnx_graph(const std::string& /*path*/,
                          const std::map<std::string, Count>& /*dims*/) {
  throw ValueError(built_without("ONNX", "libonnx-dev and libprotobuf-dev"));
}

}  // namespace xsim
