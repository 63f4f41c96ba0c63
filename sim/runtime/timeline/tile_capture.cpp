#include "sim/runtime/timeline/tile_capture.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xsim {
namespace {

/// A shorter interval would show single bursts rather than a bandwidth.
constexpr Cycles min_between_readings = 64;

std::string detail_of(const Command& command) {
  if (command.verb == Verb::matmul)
    return fmt::format("m={} n={} k={}", command.shape.m, command.shape.n, command.shape.k);
  if (command.verb == Verb::vector) return fmt::format("{} x {}", command.rows, command.cols);
  return fmt::format("{} B", command.bytes());
}

Count traffic_of(const Chip& chip, const Component& level) {
  Count bytes = 0;
  for (std::size_t i = 0; i < level.type->counters.size(); ++i) {
    const std::string& name = level.type->counters[i].name;
    if (name == "read_bytes" || name == "write_bytes") bytes += chip.counter(level, i);
  }
  return bytes;
}

}  // namespace

TileCapture::TileCapture(const Machine& machine, KernelRunner& runner, const Limits& limits)
    : covered(limits.window.within({limits.start, never})),
      machine_(&machine),
      runner_(&runner),
      limits_(limits),
      offset_(limits.start - runner.now()) {
  read_counters(limits.start);
  runner.observe(this);
}

void TileCapture::ran(const Module& core, const Module& unit, const Command& command, Cycles from,
                      Cycles to) {
  const Cycles now = core.now() + offset_;
  const Interval time{from + offset_, to + offset_};
  const bool is_transfer = command.verb != Verb::matmul && command.verb != Verb::vector;
  if (readings.back().cycle < covered.to && now >= readings.back().cycle + min_between_readings)
    read_counters(now);
  cores_.insert(&core);
  if (time.overlaps(covered)) {
    const std::string_view name =
        command.verb == Verb::vector ? info(command.function).name : syntax(command.verb).name;
    tiles.push_back({unit.label(), is_transfer, time, std::string(name), detail_of(command)});
    if (is_transfer) bytes_ += command.bytes();
    if ((std::ssize(tiles) > limits_.tiles || bytes_ > limits_.bytes) && covered.from < now &&
        now < covered.to) {
      covered.to = now;
      is_cut = true;
    }
  } else if (limits_.stops_the_run && is_transfer && time.from >= covered.to) {
    cores_past_the_end_.insert(&core);
    if (cores_past_the_end_.size() == cores_.size()) throw Enough{};
  }
}

void TileCapture::finish() {
  const Cycles end = runner_->now() + offset_;
  if (readings.back().cycle < std::min(end, covered.to)) read_counters(end);
  covered.to = std::min(covered.to, end);
}

void TileCapture::read_counters(Cycles cycle) {
  if (cycle <= covered.from) readings.clear();
  Reading& reading = readings.emplace_back(Reading{cycle, {}});
  for (const Component* level : machine_->memory_path())
    reading.bytes.push_back(traffic_of(runner_->chip(), *level));
}

}  // namespace xsim
