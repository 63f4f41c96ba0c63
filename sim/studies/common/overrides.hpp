#pragma once

#include "sim/frontend/precision.hpp"
#include "sim/input/yaml_reader.hpp"

namespace xsim {

/// What a request changes in the machine and the workload that it names.
struct Overrides {
  /// Keys of any KeyScope. If a key is repeated, the later value wins.
  std::vector<Override> keys{};
  /// The symbolic sizes of an ONNX graph. Each path is one name, which may have dots in it.
  std::vector<Override> dims{};
  /// Round a topology's convolution outputs up, as SCALE-Sim does.
  bool rounds_up = false;
  /// Also overrides the dtypes of individual ops.
  PrecisionChoice precision{};

  /// All but the precision, as changes of dotted keys.
  [[nodiscard]] std::vector<Override> as_keys() const;
};

/// For a study without a workload. Throws InputError for a key that is not a machine's.
void require_machine_keys(const std::vector<Override>& keys);

}  // namespace xsim
