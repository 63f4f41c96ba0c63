#pragma once

#include <iosfwd>
#include <nlohmann/json.hpp>

#include "sim/report/fields.hpp"

namespace xsim {

using Json = nlohmann::ordered_json;

Json to_json(const Fields& fields);
Json to_json(const RunResult& result);
/// The value under a dotted path; null if there is none.
FieldValue field_at(const Json& entry, const std::string& path);

/// With U+FFFD for what is not UTF-8, as a user's names may be. Without an indent, on one line.
std::string json_text(const Json& value, int indent = -1, char blank = ' ');
/// Writes `document` with the schema's version in front.
void write_document(const Json& document, std::ostream& out);

}  // namespace xsim
