#include "sim/sampling/sampled_crossbar.hpp"

#include <algorithm>
#include <deque>

#include "components/cache/cache_config.hpp"
#include "components/interconnect/calendar.hpp"
#include "components/interconnect/network.hpp"
#include "components/interconnect/partial_request.hpp"

namespace xsim {
namespace {

constexpr Count min_spread_rows = 32;
constexpr Count rows_per_group = 32;
constexpr std::size_t remembered_row_groups = 2048;

/// By slice: when its banks are free, with the load of all crossbars in front of it.
using SharedBanks = std::shared_ptr<std::vector<Cycles>>;

/// Charges each whole request to its sender's links, but sends only the packets for sampled slices;
/// their responses carry the other packets' bytes. An unsampled slice is only the time at which its
/// banks are free, which is enough to show a hot spot.
class SampledCrossbar final : public MemoryModule {
 public:
  SampledCrossbar(sc_core::sc_module_name name, const Placement& placement,
                  const InterconnectConfig& config, const Component& slices,
                  const SliceSample& sample, SharedBanks shared_banks)
      : MemoryModule(name, placement, interconnect_counter::count),
        network_(config, placement.clock, placement.senders, std::array{slices.count}),
        interleave_(config.interleave, slices.count, config.address_hash),
        sampled_interleave_(config.interleave, placement.targets, config.address_hash),
        latency_(placement.clock.cycles(config.latency)),
        hit_latency_(placement.clock.cycle_at(slices.can.latency)),
        bank_width_(std::clamp<Count>(std::llround(slices.can.bytes_per_second / clock().hertz()),
                                      1, slice_link(0, true).width.value())),
        slices_(slices.count),
        shared_banks_(std::move(shared_banks)),
        queues_(placement.targets) {
    for (double reached = 0; std::ssize(slices_reached_) < 8 * slices.count;
         reached += 1 - reached / real(slices.count))
      slices_reached_.push_back(reached);
    for (Count i = 0; i < slices.count; ++i) slices_[i].output = sample.number_of(i, slices.count);
  }

  void warm(const Request& request, std::span<Count> counters) override {
    for_each_sampled_part(request, [&](const Extent& part, Count slice) {
      warm_behind(
          slices_[slice].output,
          {.is_write = request.is_write, .address = folded(part.address), .length = part.length},
          counters);
    });
  }
  [[nodiscard]] bool can_warm() const override { return true; }

 private:
  struct Transaction {
    Request* request = nullptr;
    Count sender = 0;
    Count unanswered = 0;
    /// How many of the request's packets each simulated packet stands for.
    double weight = 1;
    Cycles arrived_at = 0;
    Cycles answered_at = 0;
  };

  enum class Stage : std::uint8_t { unsent, leaving_slice, reaching_sender, answering };

  struct Packet : PartialRequest {
    Transaction* transaction = nullptr;
    Stage stage = Stage::unsent;
    Count slice = 0;
    /// When it reaches its next link.
    Cycles due = 0;
    /// The response's cycles on the sender's link, including the packets that it stands for.
    Cycles return_cycles = 0;
  };

  struct Slice {
    /// The slice's output port; -1 outside the sample.
    Count output = -1;
    Cycles banks_free_at = 0;
    /// The slice's part of the request that is being split.
    Count bytes = 0;
    Packet* packet = nullptr;
  };

  /// Evenly spaced rows, and which of them have a part in the sample.
  struct RowGroup {
    Count address = -1;
    Count length = 0;
    Count stride = 0;
    Mask sampled = 0;
  };

  /// The sampled granules close ranks, so that the levels behind are a whole, smaller machine.
  [[nodiscard]] Count folded(Count address) const {
    const auto [stripe, slice] = interleave_.place_of(address);
    return sampled_interleave_.address_of({stripe, slices_[slice].output}) +
           interleave_.granule().remainder(address);
  }

  /// Neighbouring blocks load the same tile, and the next tile mostly lies in the same granules, so
  /// the results are cached.
  Mask sampled_rows(Count address, Count length, Count stride) {
    const Divisor& granule = interleave_.granule();
    if (const Count offset = granule.remainder(address);
        granule.remainder(stride) == 0 && offset + length <= granule.value()) {
      address -= offset;
      length = 1;
    }
    RowGroup& group = row_groups_[scramble(address) % remembered_row_groups];
    if (group.address == address && group.length == length && group.stride == stride)
      return group.sampled;
    const auto is_sampled = [&](Count at) {
      return slices_[interleave_.place_of(at).target].output >= 0;
    };
    Mask sampled = 0;
    for (Count row = 0, at = address; row < rows_per_group; ++row, at += stride) {
      const bool is_cut = granule.remainder(at) + length > granule.value();
      sampled |= static_cast<Mask>(is_sampled(at) || (is_cut && is_sampled(at + length - 1)))
                 << row;
    }
    group = {address, length, stride, sampled};
    return sampled;
  }

  template <class Visit>
  void for_each_sampled_part(const Request& request, Visit visit) {
    const auto visit_sampled = [&](const Request& rows) {
      for_each_part(rows, interleave_, [&](const Extent& part, Count slice) {
        if (slices_[slice].output >= 0) visit(part, slice);
      });
    };
    if (request.rows < min_spread_rows || request.extents != nullptr ||
        request.length > interleave_.granule().value())
      return visit_sampled(request);
    for (Count first = 0; first < request.rows; first += rows_per_group) {
      const Count address = request.address + first * request.stride;
      const Mask rows = bits(0, std::min(request.rows - first, rows_per_group) - 1);
      for_each_bit(rows & sampled_rows(address, request.length, request.stride), [&](int row) {
        visit_sampled({.address = address + row * request.stride, .length = request.length});
      });
    }
  }

  Network::Link& sender_link(Count sender, bool is_response) {
    return network_.sender_link(sender, is_response);
  }
  Network::Link& slice_link(Count slice, bool is_response) {
    return network_.target_link(slice, is_response);
  }
  /// Reserves `link` for `cycles` from `cycle` or later, and returns the start. The wait counts
  /// once for each of `packets`.
  Cycles book(Network::Link& link, Cycles cycle, Cycles cycles, double packets) {
    const Cycles start = std::max(cycle, link.free_at);
    link.free_at = start + cycles;
    counter(interconnect_counter::contention_cycles) +=
        static_cast<Count>(real(start - cycle) * packets);
    return start;
  }

  std::optional<Time> offer(std::size_t input, Request& request, Time at) override {
    const Cycles cycle = clock().cycle_at(at);
    ++counter(interconnect_counter::requests);
    counter(request.is_write ? interconnect_counter::write_bytes
                             : interconnect_counter::read_bytes) += request.bytes();
    Packet& whole = packets_.take();
    whole.transaction = &(transactions_.take() = {&request, static_cast<Count>(input)});
    Network::Link& link = sender_link(whole.transaction->sender, false);
    const Count granules = interleave_.granule().ceiling(request.length);
    const Count packets = std::min(request.rows * granules, std::ssize(slices_));
    const Cycles each = request.is_write ? link.width.ceiling(request.bytes() / packets) : 1;
    schedule(whole, Stage::unsent, book(link, cycle + 1, packets * each, real(packets)));
    whole.transaction->answered_at = link.free_at + latency_ + hit_latency_;
    return accepted_in(cycle);
  }

  /// Nothing leaves the crossbar sooner than its latency, so it may lag by that much, and take
  /// many packets in one step.
  void schedule(Packet& packet, Stage stage, Cycles cycle) {
    packet.stage = stage;
    packet.due = cycle;
    moving_.add(cycle, &packet, 0);
    if (!is_stepping_) wake_at(cycle + latency_);
  }

  void on_response(Request& request, Time at) override {
    schedule(static_cast<Packet&>(request), Stage::leaving_slice, clock().cycle_at(at));
  }

  void step(Cycles cycle) override {
    is_stepping_ = true;
    while (moving_.next_due() <= cycle) {
      Packet& packet = *moving_.pop();
      switch (packet.stage) {
        case Stage::unsent: send(packet); break;
        case Stage::leaving_slice: leave_slice(packet); break;
        case Stage::reaching_sender: reach_sender(packet); break;
        case Stage::answering: answer(packet); break;
      }
    }
    for (std::size_t i = 0; i < queues_.size(); ++i) {
      for (std::deque<Packet*>& queue = queues_[i]; !queue.empty() && !output(i).is_held();) {
        Packet& packet = *queue.front();
        queue.pop_front();
        output(i).send(packet, clock().edge(packet.due));
      }
    }
    is_stepping_ = false;
    if (moving_.next_due() != never) wake_at(moving_.next_due() + latency_);
  }

  /// Totals over all packets of a request.
  struct Packets {
    double count = 0;
    Cycles return_cycles = 0;
  };

  void add_part(const Request& request, Extent part, Count index) {
    part.address = folded(part.address);
    Packet*& packet = slices_[index].packet;
    if (packet != nullptr) return packet->add(part);
    packet = sampled_.emplace_back(&packets_.take());
    packet->begin_with(request, part);
    packet->slice = index;
  }

  /// Returns when a slice outside the sample has moved `bytes`.
  Cycles book_banks(Count slice, Cycles cycle, Count bytes) {
    const Cycles cycles = bank_width_.ceiling(bytes);
    Cycles& own = slices_[slice].banks_free_at;
    own = std::max(own, cycle) + cycles;
    if (!shared_banks_) return own;
    // Each crossbar lags by up to its latency, which must not pass for a queue.
    Cycles& shared = (*shared_banks_)[slice];
    shared = std::max(shared, cycle - latency_) + cycles;
    return std::max(own, shared);
  }

  /// Makes the packets for the sampled slices, and books the others' banks.
  Packets cut(Transaction& transaction, const Divisor& width) {
    const Request& request = *transaction.request;
    touched_.clear();
    for_each_part(request, interleave_, [&](const Extent& part, Count index) {
      Slice& slice = slices_[index];
      if (slice.bytes == 0) touched_.push_back(index);
      slice.bytes += part.length;
      if (slice.output >= 0) return add_part(request, part, index);
      transaction.answered_at =
          std::max(transaction.answered_at,
                   book_banks(index, transaction.arrived_at, part.length) + hit_latency_);
    });
    Packets all{real(std::ssize(touched_))};
    for (const Count index : touched_)
      all.return_cycles += width.ceiling(std::exchange(slices_[index].bytes, 0));
    return all;
  }

  /// Many rows in granules of their own spread over the slices as if at random, and make none hot.
  Packets cut_spread(const Request& request, const Divisor& width) {
    for_each_sampled_part(request,
                          [&](const Extent& part, Count index) { add_part(request, part, index); });
    const double count = slices_reached_[std::min(request.rows, std::ssize(slices_reached_) - 1)];
    const double idle_bytes = real(round_up(request.length, width.value()) - request.length);
    return {count, rounded((real(request.bytes()) + count * idle_bytes) / real(width.value()))};
  }

  void send(Packet& whole) {
    Transaction& transaction = *whole.transaction;
    const Request& request = *transaction.request;
    const bool is_write = request.is_write;
    const Divisor& width = sender_link(transaction.sender, true).width;
    transaction.arrived_at = whole.due + 1 + latency_;
    sampled_.clear();
    const bool is_spread =
        request.rows >= min_spread_rows && request.stride >= interleave_.granule().value();
    const Packets all = is_spread ? cut_spread(request, width) : cut(transaction, width);
    counter(interconnect_counter::hops) += rounded(4 * all.count);
    Cycles return_cycles = is_write ? rounded(all.count) : all.return_cycles;
    transaction.unanswered = std::max<Count>(1, std::ssize(sampled_));
    transaction.weight = all.count / real(transaction.unanswered);
    if (sampled_.empty()) {
      // Assume a hit; the transfer's other requests account for the wait for memory.
      whole.return_cycles = return_cycles;
      return schedule(whole, Stage::reaching_sender, transaction.arrived_at + hit_latency_);
    }
    for (Count left = transaction.unanswered; Packet * packet : sampled_) {
      slices_[packet->slice].packet = nullptr;
      packet->transaction = &transaction;
      packet->return_cycles = return_cycles / left--;
      return_cycles -= packet->return_cycles;
      Network::Link& link = slice_link(packet->slice, false);
      book(link, whole.due, is_write ? link.width.ceiling(packet->bytes()) : 1, transaction.weight);
      packet->due = link.free_at + latency_;
      queues_[slices_[packet->slice].output].push_back(packet);
    }
    packets_.give_back(whole);
  }

  void leave_slice(Packet& packet) {
    Transaction& transaction = *packet.transaction;
    Network::Link& link = slice_link(packet.slice, true);
    const Cycles start =
        book(link, packet.due, packet.is_write ? 1 : link.width.ceiling(packet.bytes()),
             transaction.weight);
    transaction.answered_at = std::max(transaction.answered_at, link.free_at);
    if (start > packet.due) return schedule(packet, Stage::reaching_sender, start);
    reach_sender(packet);
  }

  void reach_sender(Packet& packet) {
    Transaction& transaction = *packet.transaction;
    Network::Link& link = sender_link(transaction.sender, true);
    book(link, packet.due, packet.return_cycles, transaction.weight);
    transaction.answered_at = std::max(transaction.answered_at, link.free_at);
    if (--transaction.unanswered > 0) return packets_.give_back(packet);
    // The sender books its banks as it is told, so a late answer would hold up earlier ones.
    if (transaction.answered_at > link.free_at)
      return schedule(packet, Stage::answering, transaction.answered_at);
    answer(packet);
  }

  void answer(Packet& packet) {
    Transaction& transaction = *packet.transaction;
    packets_.give_back(packet);
    input(transaction.sender)
        .respond(*transaction.request, clock().edge(transaction.answered_at + latency_));
    transactions_.give_back(transaction);
  }

  Network network_;
  Interleave interleave_;
  Interleave sampled_interleave_;
  Cycles latency_;
  Cycles hit_latency_;
  /// Bytes that a slice moves in a cycle.
  Divisor bank_width_;
  std::vector<Slice> slices_;
  /// Null for a lone crossbar.
  SharedBanks shared_banks_;
  /// For each sampled slice: the packets that it has not yet taken.
  std::vector<std::deque<Packet*>> queues_;
  /// By number of rows: how many slices they reach on average.
  std::vector<double> slices_reached_;
  std::vector<RowGroup> row_groups_{remembered_row_groups};
  std::vector<Count> touched_;
  std::vector<Packet*> sampled_;
  Pool<Transaction> transactions_;
  Pool<Packet> packets_;
  Calendar<Packet> moving_{1};
  bool is_stepping_ = false;
};

}  // namespace

Machine sampled_part(Machine machine, const SliceSample& sample) {
  if (sample.is_whole()) return machine;
  const std::vector<const Component*> path = machine.memory_path();
  for (const Component* level : path) {
    Component& own = machine.components[level - machine.components.data()];
    if (own.role() != Role::interconnect) own.count = sample.kept_of(own.count);
    // Queueing packets in the slice instead of the crossbar gives the same waits with fewer events.
    if (auto* cache = std::any_cast<CacheConfig>(&own.config); cache != nullptr && level == path[1])
      cache->queue_depth = INT32_MAX;
  }
  return machine;
}

ChipOverrides sampled_crossbar(const Machine& whole, const SliceSample& sample) {
  if (sample.is_whole()) return {};
  const Component& slices = *whole.behind(whole.first_level());
  const SharedBanks banks =
      whole.first_level().count > 1 ? std::make_shared<std::vector<Cycles>>(slices.count) : nullptr;
  return {[&whole, &slices, sample, banks](const Component& component,
                                           const Placement& placement) -> std::unique_ptr<Module> {
    if (component.name != whole.first_level().name) return nullptr;
    return std::make_unique<SampledCrossbar>(
        sc_core::sc_gen_unique_name("module"), placement,
        std::any_cast<const InterconnectConfig&>(component.config), slices, sample, banks);
  }};
}

}  // namespace xsim
