#pragma once

#include <iosfwd>

namespace xsim {

enum class FileKind { config, workload };

/// A draft-07 JSON Schema, from the declarations of the keys.
void write_json_schema(FileKind kind, std::ostream& out);

}  // namespace xsim
