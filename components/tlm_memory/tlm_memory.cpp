#include "components/tlm_memory/tlm_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xsim {
namespace {

/// Killing one thread lets other runnable ones resume, although their senders may be destroyed.
bool are_threads_ending = false;

void find_threads(const sc_core::sc_object& parent,
                  std::vector<sc_core::sc_process_handle>& found) {
  for (sc_core::sc_object* child : parent.get_child_objects()) {
    find_threads(*child, found);
    const sc_core::sc_process_handle process(child);
    if (process.valid() && process.proc_kind() != sc_core::SC_METHOD_PROC_)
      found.push_back(process);
  }
}

}  // namespace

std::vector<CounterInfo> tlm_memory_counters() {
  return {{"read_bytes", Growth::reads, "Bytes read."},
          {"write_bytes", Growth::writes, "Bytes written."},
          {"transactions", Growth::traffic, "Generic payloads sent to the target."}};
}

TlmAdapter::TlmAdapter(const sc_core::sc_module_name& name, const Placement& placement,
                       TlmLimits limits)
    : MemoryModule(name, placement, counter_count),
      kernel_(placement.context),
      share_(placement.share),
      limits_(limits) {
  if (limits.size < 1 || limits.burst < 1 || limits.burst > GiB)
    throw InputError({}, label() + ": a TLM target needs a size, and a burst of 1 B to 1 GiB");
  kernel_->keep_in_step();
  SC_METHOD(send_what_is_due);
  sensitive << due_;
  dont_initialize();
  method_ = sc_core::sc_get_last_created_process_handle();
}

void TlmAdapter::end_threads() {
  if (!sc_core::sc_is_running()) return;
  std::vector<sc_core::sc_process_handle> threads;
  find_threads(*this, threads);
  are_threads_ending = true;
  // Only a process may end a thread, and none runs any more, so pose as one.
  auto& current = const_cast<sc_core::sc_curr_proc_info&>(*simcontext()->get_curr_proc_info());
  const sc_core::sc_curr_proc_info before = current;
  current.process_handle = method_;
  current.kind = sc_core::SC_METHOD_PROC_;
  for (sc_core::sc_process_handle& thread : threads) thread.kill();
  current = before;
  are_threads_ending = false;
}

void TlmAdapter::explain_waits(std::vector<std::string>& lines) const {
  if (unanswered_ > 0)
    lines.push_back(fmt::format("{} waits for its TLM target to answer {} transaction{}", label(),
                                unanswered_, unanswered_ == 1 ? "" : "s"));
}

std::optional<Time> TlmAdapter::offer(std::size_t sender, Request& request, Time at) {
  waiting_.emplace(
      at, std::make_shared<Job>(
              Job{.sender = sender, .request = &request, .unanswered_bytes = request.bytes()}));
  due_.notify(to_sc_time(at - time()));
  return std::nullopt;
}

void TlmAdapter::send_what_is_due() {
  try {
    while (refusal_.empty() && open_ == nullptr && !waiting_.empty()) {
      const Time start = std::max(free_at_, waiting_.begin()->first);
      if (start > time()) return due_.notify(to_sc_time(start - time()));
      send(next_transaction());
    }
    if (!refusal_.empty()) throw InputError({}, label() + ": " + refusal_);
  } catch (...) {
    kernel_->fail();
  }
}

TlmAdapter::Transaction& TlmAdapter::next_transaction() {
  if (unused_.empty()) unused_.push_back(&pool_.emplace_back());
  Transaction& next = *unused_.back();
  unused_.pop_back();
  next.job = waiting_.begin()->second;
  Job& job = *next.job;
  const Extent run = job.request->run(job.row);
  const Count address = share_.compact(run.address + job.offset) % limits_.size;
  next.bytes = std::min(
      {run.length - job.offset, limits_.burst - address % limits_.burst, limits_.size - address});
  // xsim moves no values, so what it writes is zeros.
  next.data.assign(next.bytes, 0);
  next.set_mm(this);
  next.set_command(job.request->is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  next.set_address(address);
  next.set_data_ptr(next.data.data());
  next.set_data_length(next.bytes);
  next.set_streaming_width(next.bytes);
  next.set_dmi_allowed(false);
  next.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  next.acquire();
  counter(job.request->is_write ? write_bytes : read_bytes) += next.bytes;
  ++counter(transactions);

  job.offset = (job.offset + next.bytes) % run.length;
  if (job.offset == 0 && ++job.row == job.request->rows) {
    waiting_.erase(waiting_.begin());
    input(job.sender).accept(*job.request, time());
  }
  return next;
}

void TlmAdapter::send(Transaction& transaction) {
  open_ = &transaction;
  ++unanswered_;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
  const tlm::tlm_sync_enum status = forward_path().nb_transport_fw(transaction, phase, delay);
  if (status == tlm::TLM_ACCEPTED) return;
  end_request(transaction, delay);
  if (status == tlm::TLM_UPDATED && phase != tlm::BEGIN_RESP) return;
  answer(transaction, delay);
  if (status == tlm::TLM_UPDATED) {
    phase = tlm::END_RESP;
    forward_path().nb_transport_fw(transaction, phase, delay);
  }
  transaction.release();
}

tlm::tlm_sync_enum TlmAdapter::nb_transport_bw(tlm::tlm_generic_payload& payload,
                                               tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (are_threads_ending) return tlm::TLM_ACCEPTED;
  auto& transaction = static_cast<Transaction&>(payload);
  // A response implies the end of its request. Other phases are ignorable.
  if (phase == tlm::END_REQ || phase == tlm::BEGIN_RESP) end_request(transaction, delay);
  if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
  answer(transaction, delay);
  transaction.release();
  return tlm::TLM_COMPLETED;
}

void TlmAdapter::end_request(const Transaction& transaction, const sc_core::sc_time& delay) {
  if (open_ != &transaction) return;
  open_ = nullptr;
  free_at_ = after(delay);
  due_.notify(delay);
}

void TlmAdapter::answer(Transaction& transaction, const sc_core::sc_time& delay) {
  --unanswered_;
  if (!transaction.is_response_ok()) {
    // This may be the target's process, in which an exception would lose its type.
    refusal_ = fmt::format("its TLM target answered a {} of {} B at {:#x} with {}",
                           transaction.is_write() ? "write" : "read", transaction.bytes,
                           transaction.get_address(), transaction.get_response_string());
    return due_.notify(sc_core::SC_ZERO_TIME);
  }
  Job& job = *transaction.job;
  job.answered_at = std::max(job.answered_at, after(delay));
  job.unanswered_bytes -= transaction.bytes;
  if (job.unanswered_bytes == 0) input(job.sender).respond(*job.request, job.answered_at);
}

void TlmAdapter::free(tlm::tlm_generic_payload* payload) {
  payload->reset();
  unused_.push_back(static_cast<Transaction*>(payload));
}

Time TlmAdapter::after(const sc_core::sc_time& delay) const {
  return time() + Time{static_cast<Count>(delay.value())};
}

}  // namespace xsim
