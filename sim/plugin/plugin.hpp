#pragma once

#include <string>
#include <vector>

namespace xsim {

/// Registers all the component types of a shared library, or throws InputError and registers none.
/// They may not have one of the `taken` names. A file that is already loaded is left alone.
void load_plugin(const std::string& file, const std::vector<std::string>& taken = {});

}  // namespace xsim
