#pragma once

#include <variant>

#include "sim/base/result.hpp"

// The named figures of a result. JSON and CSV both print these lists, so they cannot drift apart.
namespace xsim {

/// Nothing (null), a flag, a count, a measure or a word.
using FieldValue = std::variant<std::monostate, bool, Count, double, std::string>;
/// A dot in a name nests it in JSON.
using Fields = std::vector<std::pair<std::string, FieldValue>>;

void add_occupancy(const BlockOccupancy& occupancy, Fields& fields);
Fields op_fields(const OpResult& op);
Fields total_fields(const RunResult& result);
Fields llm_fields(const LlmResult& llm);
/// A separate list, since the other LLM fields also define a sweep's stored points.
Fields llm_interval_fields(const LlmResult& llm);
Fields component_fields(const ComponentResult& component, double time_s);

}  // namespace xsim
