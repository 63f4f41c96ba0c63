#pragma once

#include "sim/serving/requests/traffic.hpp"

namespace xsim::serving {

/// Reads an Azure CSV, a Mooncake JSONL, or a CSV with `arrival_ms`, `input_tokens` and
/// `output_tokens`: its first `count` requests, or with 0 all, which may be `max_requests`. The
/// earliest arrives at 0. Throws InputError.
[[nodiscard]] Traffic read_request_file(const std::string& path, Count count = 0);

}  // namespace xsim::serving
