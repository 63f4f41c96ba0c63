#include "sim/machine/component/pipeline.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {

LoopTiming::LoopTiming(const Pipeline& pipeline, const std::vector<Instruction>& body) {
  // The first half fills the window; the second is steady, and gives the period.
  const Count half = round_up(ceil_div(2 * pipeline.window, std::ssize(body)), 12);
  int registers = 0;
  std::array<double, 3> uses{};
  for (const Instruction& instruction : body) {
    registers =
        std::max({registers, instruction.result + 1, std::ranges::max(instruction.sources) + 1});
    ++uses.at(static_cast<std::size_t>(instruction.port));
  }
  issue_cycles_ = real(std::ssize(body)) / real(pipeline.issue_width);
  for (std::size_t port = 0; port < uses.size(); ++port)
    issue_cycles_ = std::max(issue_cycles_, uses.at(port) / real(pipeline.ports.at(port)));

  std::vector<Cycles> ready(registers);
  std::vector<Cycles> entered;
  std::vector<Cycles> retired;
  std::vector<std::array<Count, 3>> taken;
  const auto back = [](const std::vector<Cycles>& cycles, Count steps, Cycles none) {
    return std::ssize(cycles) >= steps ? cycles[cycles.size() - steps] : none;
  };
  for (Count iteration = 0; iteration < 2 * half; ++iteration) {
    for (const Instruction& instruction : body) {
      const auto port = static_cast<std::size_t>(instruction.port);
      Cycles cycle = std::max({back(entered, 1, 0), back(entered, pipeline.issue_width, -1) + 1,
                               back(retired, pipeline.window, 0)});
      entered.push_back(cycle);
      for (const int source : instruction.sources)
        cycle = source < 0 ? cycle : std::max(cycle, ready[source]);
      while (cycle < std::ssize(taken) && taken[cycle].at(port) == pipeline.ports.at(port)) ++cycle;
      taken.resize(std::max<std::size_t>(taken.size(), cycle + 1));
      ++taken[cycle].at(port);
      const Cycles done = cycle + pipeline.latencies.at(port);
      if (instruction.result >= 0) ready[instruction.result] = done;
      retired.push_back(std::max(done, back(retired, 1, 0)));
    }
    ends_.push_back(retired.back());
  }
  period_ = std::max(issue_cycles_, real(ends_.back() - ends_[half - 1]) / real(half));
}

Cycles LoopTiming::cycles(Count iterations) const {
  if (iterations <= std::ssize(ends_)) return ends_[iterations - 1];
  return ends_.back() + std::llround(real(iterations - std::ssize(ends_)) * period_);
}

}  // namespace xsim
