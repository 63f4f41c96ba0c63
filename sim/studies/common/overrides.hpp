#pragma once

#include "sim/frontend/precision.hpp"
#include "sim/input/yaml_reader.hpp"

namespace xsim {

/// What a request changes in the machine and the workload that it names.
struct Overrides {
  /// Of any KeyScope. Of two for the same key, the later holds.
  std::vector<Override> keys{};
  /// The symbolic sizes of an ONNX graph. Each path is one name, which may have dots in it.
  std::vector<Override> dims{};
  /// Round a topology's convolution outputs up, as SCALE-Sim does.
  bool rounds_up = false;
  /// This holds over the dtypes of single ops too.
  PrecisionChoice precision{};

  /// All but the precision, as changes of dotted keys.
  [[nodiscard]] std::vector<Override> as_keys() const;
};

/// For a study without a workload. Throws InputError for a key that is not a machine's.
void require_machine_keys(const std::vector<Override>& keys);

}  // namespace xsim
