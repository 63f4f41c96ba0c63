#pragma once

#include <span>
#include <string_view>

namespace xsim {

struct PageAsset {
  /// "chart.js", or a path under sim/report/page.
  std::string_view name;
  std::string_view text;
};

/// Chart.js, and then the scripts and styles by name. The build generates the definition.
std::span<const PageAsset> page_assets();

}  // namespace xsim
