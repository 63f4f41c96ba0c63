#pragma once

#include "components/dram/request_queues.hpp"

namespace xsim::test {

/// Serves `runs` a cycle and a burst at a time, and returns when each one's data ends. They enter
/// their banks' queues in this order, one a cycle. It knows open-page, oldest-first FR-FCFS, and
/// no refresh.
std::vector<Cycles> step_channel(const DramConfig& config, const std::vector<Run>& runs);

}  // namespace xsim::test
