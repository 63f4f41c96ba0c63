#include "sim/sampling/profile.hpp"

#include <algorithm>
#include <map>

namespace xsim {
namespace {

struct AddressRange {
  Count start = address_limit;
  Count end = 0;

  void include(const AddressRange& other) {
    start = std::min(start, other.start);
    end = std::max(end, other.end);
  }
  void include(const Command& transfer) {
    if (transfer.row_addresses.empty())
      include({transfer.address,
               transfer.address + (transfer.rows - 1) * transfer.stride + transfer.row_bytes});
    for (const Count address : transfer.row_addresses)
      include({address, address + transfer.row_bytes});
  }
};

/// The address argument that lies nearest below `address`, or -1.
Count argument_below(const Launch& launch, Count address) {
  Count nearest = -1;
  for (Count i = 0; i < std::ssize(launch.arguments); ++i) {
    if (!launch.kernel->parameters[i].is_size && launch.arguments[i] <= address &&
        (nearest < 0 || launch.arguments[i] > launch.arguments[nearest]))
      nearest = i;
  }
  return nearest;
}

std::vector<TensorUse> regions_of(const Launch& launch, std::span<const Volume> statements,
                                  std::span<const AddressRange> ranges,
                                  std::vector<bool>& is_scratch) {
  constexpr double min_scratch_reads = 4;
  std::map<Count, std::pair<AddressRange, Volume>> by_argument;
  for (std::size_t site = 0; site < statements.size(); ++site) {
    if (statements[site].bytes() == 0) continue;
    const Count argument = argument_below(launch, ranges[site].start);
    // Fixed addresses are told apart by their statements.
    auto& [range, volume] = by_argument[argument < 0 ? ~static_cast<Count>(site) : argument];
    range.include(ranges[site]);
    volume.add(statements[site]);
  }
  for (std::size_t site = 0; site < statements.size(); ++site) {
    const auto found = by_argument.find(argument_below(launch, ranges[site].start));
    if (statements[site].bytes() == 0 || found == by_argument.end()) continue;
    const auto& [range, volume] = found->second;
    is_scratch[site] = volume.write_bytes > 0 &&
                       volume.read_bytes > min_scratch_reads * real(range.end - range.start);
  }
  std::vector<TensorUse> regions;
  regions.reserve(by_argument.size());
  for (const auto& [argument, touched] : by_argument) {
    const auto& [range, volume] = touched;
    regions.push_back(
        {std::max<Count>(-1, argument), argument < 0 ? range.start : 0,
         std::min(real(range.end - range.start), std::max(volume.read_bytes, volume.write_bytes)),
         volume.write_bytes > 0});
  }
  return regions;
}

/// Bytes or elements; it only shows whether blocks differ.
double rough_work(const Command& command) {
  if (command.verb != Verb::matmul && command.verb != Verb::vector)
    return Volume::of(command).bytes();
  return real(command.padded.m) * real(command.padded.n + command.padded.k);
}

}  // namespace

Volume Volume::of(const Command& command) {
  if (!command.is_transfer()) return {1};
  const bool is_dense = command.stride == command.row_bytes && command.row_addresses.empty();
  const double bytes = real(command.bytes());
  const bool is_load = command.verb == Verb::load;
  return {1,
          1,
          is_dense ? 1 : real(command.rows),
          real(std::ssize(command.row_addresses)),
          is_load ? bytes : 0,
          is_load ? 0 : bytes};
}

void Volume::add(const Volume& other, double times) {
  commands += other.commands * times;
  transfers += other.transfers * times;
  rows += other.rows * times;
  gathered_rows += other.gathered_rows * times;
  read_bytes += other.read_bytes * times;
  write_bytes += other.write_bytes * times;
}

Profile::Profile(const Launch& launch)
    : statements(launch.kernel->body.statements.size()), loops(statements.size()) {
  constexpr LoopSample few_iterations{1, 1, 2, 0};
  // An iteration or a block costs this much of a command, even if it has none.
  constexpr double control = 0.05;
  constexpr double middle_blocks = 7;
  constexpr double max_like_ratio = 1.1;
  const Count grid = launch.blocks();
  const LaunchSample sketch{
      1, {1, 1, 1, middle_blocks / real(grid)}, std::vector(statements.size(), few_iterations)};
  const Launch sketched = with_sampling(launch, sketch);
  std::vector<AddressRange> ranges(statements.size());
  Cursor cursor;
  cursor.count_loops_in(loops);
  Command command;
  std::vector<double> block_commands;
  std::vector<double> block_work;
  for (Blocks blocks(grid, &sketch); !blocks.is_over(); blocks.advance()) {
    double& commands = block_commands.emplace_back();
    double& work = block_work.emplace_back();
    for (cursor.start(sketched, blocks.block(), blocks.weight()); cursor.next(command);) {
      statements[command.site].add(Volume::of(command), command.weight);
      commands += command.weight / blocks.weight();
      work += rough_work(command) * command.weight / blocks.weight();
      if (command.is_transfer()) ranges[command.site].include(command);
    }
  }
  whole.commands = control * real(grid);
  for (std::size_t at = 0; at < statements.size(); ++at) {
    statements[at].commands += control * loops[at].turns;
    whole.add(statements[at]);
  }
  const auto [minimum, maximum] = std::ranges::minmax(block_commands);
  has_like_blocks = maximum <= max_like_ratio * minimum;
  // A block at a tensor's edge does less, so each half is judged by its largest.
  const auto middle = block_work.begin() + std::ssize(block_work) / 2;
  const double early =
      middle == block_work.begin() ? *middle : *std::max_element(block_work.begin(), middle);
  const double late = *std::max_element(middle, block_work.end());
  has_trend = std::max(early, late) > max_like_ratio * std::min(early, late);
  is_scratch.resize(statements.size());
  regions = regions_of(launch, statements, ranges, is_scratch);
  for (const TensorUse& region : regions) footprint += region.bytes;
}

}  // namespace xsim
