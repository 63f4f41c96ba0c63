#include "components/dma/dma_engine.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xsim {

namespace {

/// Gathered rows share a request while they are evenly spaced. Any two rows are, so at least three
/// are required.
void take_even_rows(std::span<const Count> addresses, Request& request) {
  const Count stride = addresses.size() > 1 ? addresses[1] - addresses[0] : 0;
  Count rows = 1;
  while (rows < std::ssize(addresses) && addresses[rows] - addresses[rows - 1] == stride) ++rows;
  request.rows = rows >= 3 && stride > 0 ? rows : 1;
  if (request.rows > 1) request.stride = stride;
}

}  // namespace

DmaEngine::DmaEngine(const sc_core::sc_module_name& name, const Placement& placement,
                     Count request_size, Count max_in_flight)
    : MemoryModule(name, placement, counter_count),
      request_size_(request_size),
      in_memory_size_(std::max(request_size, 64 * KiB)),
      max_in_flight_(max_in_flight) {}

void DmaEngine::enqueue(const Command& command, Ticket ticket, const Multicast& multicast,
                        Cycles cycle, bool is_prefetch) {
  const bool is_dense = command.row_addresses.empty() && command.stride == command.row_bytes;
  if (transfers_.in_use() == 0) busy_since_ = cycle;
  Transfer& transfer = transfers_.take();
  transfer = {&command, ticket, multicast, is_dense ? 1 : command.rows,
              is_dense ? command.bytes() : command.row_bytes};
  transfer.is_prefetch = is_prefetch;
  const auto overtakes = [&](const Transfer* other) {
    return other->is_prefetch && !is_prefetch &&
           (!command.moves_weights || other->ticket.block != ticket.block);
  };
  auto place = unsent_.end();
  while (place != unsent_.begin() && overtakes(*std::prev(place))) --place;
  unsent_.insert(place, &transfer);
  if (!command.is_in_memory())
    counter(command.verb == Verb::load ? load_bytes : store_bytes) += command.bytes();
  wake_at(cycle);
}

Cycles DmaEngine::pass_message(Count bytes, Cycles cycle) {
  counter(message_bytes) += bytes;
  ScratchpadBanks* const shared = banks();
  return cycle + (shared != nullptr ? shared->stream(bytes, cycle, 1) : 1);
}

void DmaEngine::step(Cycles cycle) {
  collect(cycle);
  issue(cycle);
  wake_at(arrivals_.next_due());
}

void DmaEngine::on_response(Request& request, Time at) {
  auto& piece = static_cast<Piece&>(request);
  Cycles done = clock().cycle_at(at);
  if (!piece.is_write && !piece.transfer->command->is_in_memory()) {
    done = pass(piece, done);
    ++reads_;
    read_seconds_ += seconds(at - piece.offered_at);
  }
  arrivals_.add(done, &piece);
  wake_at(done);
}

/// Transfers end in any order: a load need not wait for a store that lingers in a write buffer.
void DmaEngine::collect(Cycles cycle) {
  while (arrivals_.next_due() <= cycle) {
    Piece& piece = *arrivals_.pop();
    Transfer& transfer = *piece.transfer;
    if (const std::optional<Cycles> later =
            transfer.command->is_in_memory() ? std::nullopt : delayed_until(piece)) {
      arrivals_.add(*later, &piece);
      continue;
    }
    pieces_.give_back(piece);
    if (--transfer.in_flight > 0 || transfer.next_row < transfer.rows) continue;
    transfer.ticket.hand_back(cycle);
    transfers_.give_back(transfer);
    if (transfers_.in_use() == 0) counter(dma_busy_cycles) += cycle - busy_since_;
  }
}

void DmaEngine::issue(Cycles cycle) {
  while (!unsent_.empty() && pieces_.in_use() < max_in_flight_ && !output().is_held()) {
    Transfer& transfer = *unsent_.front();
    Piece& piece = pieces_.take();
    cut_piece(transfer, piece);
    if (transfer.next_row == transfer.rows) unsent_.pop_front();
    ++transfer.in_flight;
    ++counter(requests);
    Cycles offered = std::max(cycle, next_issue_);
    next_issue_ = offered + 1;
    if (piece.is_write) offered = pass(piece, offered);
    piece.offered_at = std::max(clock().edge(offered), output().accepted_at());
    output().send(piece, piece.offered_at);
  }
}

void DmaEngine::cut_piece(Transfer& transfer, Piece& piece) const {
  const Command& command = *transfer.command;
  const bool gathers = !command.row_addresses.empty();
  const Count row_start = gathers ? command.row_addresses[transfer.next_row]
                                  : command.address + transfer.next_row * command.stride;
  piece.transfer = &transfer;
  piece.is_write = command.verb == Verb::store;
  piece.is_of_weights = command.moves_weights;
  piece.address = row_start + transfer.next_offset;
  piece.stride = command.stride;
  piece.sharers = transfer.multicast.sharers;
  piece.multicast_id = transfer.multicast.id;
  const Divisor& size = command.is_in_memory() ? in_memory_size_ : request_size_;
  if (transfer.row_bytes <= size.value()) {
    piece.length = transfer.row_bytes;
    piece.rows = std::min(transfer.rows - transfer.next_row, size.value() / piece.length);
    if (gathers)
      take_even_rows(std::span(command.row_addresses).subspan(transfer.next_row, piece.rows),
                     piece);
    transfer.next_row += piece.rows;
    return;
  }
  // Cutting at aligned addresses keeps two requests from sharing a burst.
  piece.rows = 1;
  piece.length = std::min(transfer.row_bytes - transfer.next_offset,
                          size.value() - size.remainder(piece.address));
  transfer.next_offset += piece.length;
  if (transfer.next_offset == transfer.row_bytes) {
    transfer.next_offset = 0;
    ++transfer.next_row;
  }
}

void DmaEngine::explain_waits(std::vector<std::string>& lines) const {
  MemoryModule::explain_waits(lines);
  if (pieces_.in_use() > 0) {
    lines.push_back(
        fmt::format("{} waits for the answers to {} requests", label(), pieces_.in_use()));
  }
}

}  // namespace xsim
