#pragma once

#include <optional>
#include <string>

#include "sim/input/bundled.hpp"

namespace xsim {

/// As `find_file`, but `name` may also be a model's folder, or its name in the local Hugging Face
/// cache. These stand for their config.json, or else their one GGUF file.
std::string find_model_file(const SearchPath& search_path, const std::string& name,
                            const Location& mentioned);

/// The file of a quantiser beside a config.json: ModelOpt's, or else GPTQ's or AWQ's.
std::optional<std::string> quantization_file_beside(const std::string& config);

bool is_gguf(const std::string& path);
bool is_json(const std::string& path);

}  // namespace xsim
