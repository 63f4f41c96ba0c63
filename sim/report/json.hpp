#pragma once

#include <iosfwd>
#include <nlohmann/json.hpp>

#include "sim/report/fields.hpp"

namespace xsim {

using Json = nlohmann::ordered_json;

Json to_json(const Fields& fields);
Json to_json(const RunResult& result);
/// Writes `document` with the schema's version in front.
void write_document(const Json& document, std::ostream& out);

}  // namespace xsim
