#include "components/player/player.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xsim {

Player::Player(sc_core::sc_module_name name, const Placement& placement, AddressTrace& trace,
               Sizes sizes)
    : MemoryModule(name, placement, 0),
      trace_(&trace),
      whole_(sizes.whole),
      longest_(sizes.longest),
      is_exhausted_(!trace.next(next_)) {}

void Player::step(Cycles /*cycle*/) {
  constexpr Count requests_per_beat = 1 << 16;
  while (!is_exhausted_ && !is_held_) {
    try {
      offer_next();
    } catch (const ValueError& error) {
      throw InputError(trace_->where(), error.what());
    }
    is_exhausted_ = !trace_->next(next_);
    if (requests_ % requests_per_beat == 0 && heartbeat) heartbeat();
  }
}

void Player::offer_next() {
  Request& request = accesses_.take();
  request.is_write = next_.kind == TracedAccess::Kind::write;
  request.length = next_.bytes > 0 ? std::min(next_.bytes, longest_) : whole_.value();
  request.address = next_.address - (next_.bytes > 0 ? 0 : whole_.remainder(next_.address));
  ++requests_;
  bytes_ += request.length;
  last_was_read_ = !request.is_write;
  RequestPort& port = output(next_.kind == TracedAccess::Kind::fetch ? instructions : data);
  port.send(request, std::max(last_accepted_, clock().edge(next_.cycle)));
  is_held_ = port.is_held();
  if (!is_held_) note_acceptance(port.accepted_at());
}

void Player::note_acceptance(Time at) {
  last_accepted_ = at;
  if (last_was_read_) read_picoseconds_ -= at.count();
}

void Player::on_accepted(Time at) {
  is_held_ = false;
  note_acceptance(at);
  wake_at(now());
}

void Player::on_response(Request& request, Time at) {
  last_answer_ = std::max(last_answer_, at);
  if (!request.is_write) {
    ++reads_;
    read_picoseconds_ += at.count();
  }
  accesses_.give_back(request);
}

RequestResult Player::result() const {
  RequestResult result{requests_, bytes_, std::nullopt};
  if (reads_ > 0)
    result.mean_read_latency_ns = static_cast<double>(read_picoseconds_) / real(reads_) / 1000;
  return result;
}

void Player::explain_waits(std::vector<std::string>& lines) const {
  MemoryModule::explain_waits(lines);
  lines.push_back(
      fmt::format("{} waits for the answers to {} requests", label(), accesses_.in_use()));
}

}  // namespace xsim
