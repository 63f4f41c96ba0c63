#pragma once

#include <string>

namespace xsim {

/// Where the bundled files are for a program that links the installed library, and so may itself
/// lie anywhere. Empty in any other.
inline std::string& library_data_root() {
  static std::string folder;
  return folder;
}

}  // namespace xsim
