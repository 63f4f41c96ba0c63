#pragma once

#include "sim/base/parameters.hpp"

namespace xsim {

/// An engine's file: the defaults that it gives a stack's keys, and those of `serving`.
struct EngineFile {
  Node stack;
  Node serving;
};

const std::vector<Parameter>& engine_parameters();

/// Throws InputError.
[[nodiscard]] EngineFile read_engine(const std::string& path);
/// Adds the keys that a stack leaves to its `engine`. Returns the engine's path, or nothing if
/// there is none.
std::string add_engine_keys(Node& stack);

}  // namespace xsim
