#pragma once

#include <string>

namespace xsim::api {

/// A study runs in another process, which must load the plug-in too.
void add_plugin_to_studies(const std::string& file);

}  // namespace xsim::api
