#pragma once

#include <string>

namespace xsim {

/// The message for a feature whose library was not found when xsim was built.
inline std::string built_without(const std::string& library, const std::string& debian_packages) {
  return "this xsim was built without " + library + "; install " + debian_packages +
         " (Debian's names) and run cmake and the build again";
}

}  // namespace xsim
