// Takes the place of reader.cpp and library_shapes.cpp in a build without ONNX.
#include "sim/base/optional_library.hpp"
#include "sim/frontend/import/onnx/shapes.hpp"

namespace xsim::onnx_import {

Model read_model(const std::string& /*path*/) {
  throw ValueError(built_without("ONNX", "libonnx-dev and libprotobuf-dev"));
}

std::optional<Inferred> infer_by_library(const GraphNode& /*node*/, std::size_t /*outputs*/) {
  return std::nullopt;
}

}  // namespace xsim::onnx_import
