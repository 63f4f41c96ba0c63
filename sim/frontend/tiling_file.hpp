#pragma once

#include <map>
#include <ostream>

#include "sim/base/result.hpp"
#include "sim/ir/graph/tiling.hpp"

namespace xsim {

/// Tilings by the `tiling_key` of their tasks.
using TilingBook = std::map<std::string, Tiling>;

struct SavedTilings {
  /// The machine that they were tuned for.
  std::string machine;
  TilingBook tilings;
};

/// Writes each task's best tiling.
void write_tilings(const TuneResult& result, std::ostream& out);
/// Throws InputError.
SavedTilings read_tilings(const std::string& path);

}  // namespace xsim
