#pragma once

#include "sim/machine/machine.hpp"
#include "sim/studies/common/study.hpp"
#include "sim/studies/describe/topics.hpp"

namespace xsim::studies {

struct DescribeRequest {
  /// A topic or a machine; empty for the list of them.
  std::string subject{};
  /// Machine overrides.
  std::vector<Override> overrides{};
  Count jobs = 0;
};

/// Holds neither a topic nor a machine if the subject is empty.
struct DescribeResponse : Response {
  std::optional<Topic> topic;
  std::optional<Machine> machine;
};

/// Which keys does a component type or an op have, or which peaks a machine?
[[nodiscard]] DescribeResponse describe(const DescribeRequest& request,
                                        const Observer& observer = {});

void write_description(const DescribeResponse& response, Format format, std::ostream& out);

}  // namespace xsim::studies
