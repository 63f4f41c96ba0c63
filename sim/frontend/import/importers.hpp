#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/base/parameters.hpp"
#include "sim/frontend/precision.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// Another tool's file, as a user would have written it under `ops`.
struct ImportedOps {
  Node ops;
  std::optional<Precision> precision{};
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};
};

// Each importer reads its section of a workload file. They throw InputError.

/// The dtypes of `choice` replace the graph's own.
Workload import_onnx(const Node& section, const PrecisionChoice& choice);
ImportedOps import_topology(const Node& section);

const std::vector<Parameter>& onnx_parameters();
const std::vector<Parameter>& topology_parameters();

}  // namespace xsim
