#include "sim/serving/engine/cluster.hpp"

#include <array>
#include <queue>
#include <stdexcept>
#include <utility>

#include "sim/serving/engine/worker.hpp"

namespace xsim::serving {
namespace {

/// Keeps an even sample of a stream of steps.
class Reservoir {
 public:
  Reservoir(Count size, Draws draws) : size_(size), draws_(draws) {}

  void offer(const StepShape& shape) {
    const Count place = seen_ < size_ ? seen_ : draws_.between(0, seen_);
    ++seen_;
    if (place == std::ssize(kept) && place < size_) kept.emplace_back();
    if (place < size_) kept[place] = shape;
  }

  std::vector<StepShape> kept;

 private:
  Count size_;
  Draws draws_;
  Count seen_ = 0;
};

/// The clients, the router and the workers, as a discrete-event simulation.
class Cluster {
 public:
  Cluster(const System& system, const Traffic& traffic, const Recording& recording,
          const std::function<void(Count)>& on_progress)
      : system_(system),
        traffic_(traffic),
        recording_(recording),
        on_progress_(on_progress),
        acceptances_(system.seed, 2),
        samples_{Reservoir(recording.samples / 2, {system.seed, 3}),
                 Reservoir(recording.samples - recording.samples / 2, {system.seed, 4})} {
    log_.sequences.reserve(traffic.requests.size());
    for (const Request& request : traffic.requests) log_.sequences.push_back({&request});
    Policy policy = system.policy;
    // A transfer brings the whole cache of a prompt.
    policy.prefix_cache &= !system.prefill;
    add_workers(system.fleet, policy, main_);
    policy = system.policy;
    policy.output_reserve = 0;
    if (system.prefill) add_workers(*system.prefill, policy, prefill_);
  }

  RunLog run() && {
    for (Count client = 0; client < std::max<Count>(1, traffic_.clients); ++client) send_next();
    while (!events_.empty()) {
      log_.usage.advance(now_s_ = events_.top().time_s, usage_);
      // What happens at one time is seen together.
      while (!events_.empty() && events_.top().time_s == now_s_) {
        const Event event = events_.top();
        events_.pop();
        (this->*event.action)(event.subject);
      }
      for (const std::size_t worker : woken_) start_work(worker);
      woken_.clear();
    }
    if (ended_ != std::ssize(log_.sequences)) throw std::logic_error("the scheduler has stalled");
    log_.blocks_left = rounded(usage_.blocks);
    for (Reservoir& some : samples_)
      std::ranges::move(some.kept, std::back_inserter(log_.sampled_steps));
    return std::move(log_);
  }

 private:
  struct Event {
    double time_s;
    Count order;
    void (Cluster::*action)(std::size_t);
    std::size_t subject;

    bool operator>(const Event& other) const {
      return std::pair(time_s, order) > std::pair(other.time_s, other.order);
    }
  };

  /// A prompt's cache on its way to a decode worker.
  struct Transfer {
    Sequence* sequence;
    std::size_t source;
    Holding holding;
  };

  /// A rank of a worker, as the router and the network see it.
  struct Port {
    std::size_t worker = 0;
    std::size_t rank = 0;
    /// The requests that it was given and still has.
    Count load = 0;
    double link_free_s = 0;
    /// Transfers that wait for room here, and those under way.
    std::deque<Transfer> queued{};
    std::deque<Transfer> moving{};
  };

  struct Member {
    Worker engine;
    std::size_t first_port = 0;
    Usage usage{};
    bool is_woken = false;
  };

  /// The ports of a fleet.
  struct Pool {
    std::size_t first = 0;
    std::size_t size = 0;
    std::size_t routed = 0;
  };

  void add_workers(const Fleet& fleet, const Policy& policy, Pool& pool) {
    pool = {ports_.size(), static_cast<std::size_t>(fleet.workers * fleet.ranks)};
    for (Count worker = 0; worker < fleet.workers; ++worker) {
      members_.push_back({Worker(fleet, policy, system_.host, traffic_), ports_.size()});
      for (std::size_t rank = 0; rank < members_.back().engine.ranks.size(); ++rank)
        ports_.push_back({members_.size() - 1, rank});
    }
  }

  void at(double time_s, void (Cluster::*action)(std::size_t), std::size_t subject) {
    events_.push({time_s, scheduled_events_++, action, subject});
  }

  Scheduler& scheduler_of(const Port& port) {
    return members_[port.worker].engine.ranks[port.rank];
  }

  void wake(std::size_t worker) {
    if (!std::exchange(members_[worker].is_woken, true)) woken_.push_back(worker);
  }

  void send_next() {
    if (sent_ == log_.sequences.size()) return;
    Sequence& sequence = log_.sequences[sent_];
    sequence.arrival_s = traffic_.clients > 0 ? now_s_ : sequence.request->arrival_s;
    at(sequence.arrival_s + system_.host.request_s, &Cluster::arrive, sent_++);
  }

  [[nodiscard]] bool can_ever_fit(const Request& request) const {
    const auto fits = [](const Fleet& fleet, Count tokens) {
      return fleet.kv.blocks_for(tokens) <= fleet.blocks;
    };
    return fits(system_.fleet,
                request.input_tokens + request.output_tokens - 1 + system_.policy.draft_tokens) &&
           (!system_.prefill || fits(*system_.prefill, request.input_tokens));
  }

  /// Ties go to each port in turn.
  Port& route(Pool& pool, Sequence& sequence) {
    const auto port = [&](std::size_t i) { return &ports_[pool.first + i % pool.size]; };
    std::size_t best = pool.routed;
    for (std::size_t i = best + 1; system_.router == Router::least_loaded &&
                                   i < pool.routed + pool.size && port(best)->load > 0;
         ++i) {
      if (port(i)->load < port(best)->load) best = i;
    }
    ++pool.routed;
    ++port(best)->load;
    sequence.worker = static_cast<Count>(port(best)->worker);
    wake(port(best)->worker);
    return *port(best);
  }

  void arrive(std::size_t number) {
    Sequence& sequence = log_.sequences[number];
    if (traffic_.clients == 0) send_next();
    sequence.is_rejected = !can_ever_fit(*sequence.request);
    if (sequence.is_rejected) return end_request();
    scheduler_of(route(system_.prefill ? prefill_ : main_, sequence)).enqueue(sequence, now_s_);
  }

  void end_request() {
    ++ended_;
    if (on_progress_) on_progress_(ended_);
    if (traffic_.clients > 0) send_next();
  }

  void start_work(std::size_t worker) {
    Member& member = members_[worker];
    member.is_woken = false;
    while (const Worker::Step* step = member.engine.start_step(now_s_)) {
      record(*step, worker);
      at(step->end_s, &Cluster::end_step, worker);
    }
    Count queued = 0;
    for (std::size_t rank = 0; system_.prefill && rank < member.engine.ranks.size(); ++rank) {
      start_transfers(member.first_port + rank);
      queued += std::ssize(ports_[member.first_port + rank].queued);
    }
    usage_.add(std::exchange(member.usage, member.engine.usage()), -1);
    member.usage.waiting += real(queued);
    usage_.add(member.usage, 1);
  }

  void record(const Worker::Step& step, std::size_t worker) {
    StepRecord whole{static_cast<Count>(worker), step.start_s, step.end_s};
    for (const StepShape& shape : step.shapes) {
      whole.decodes += std::ssize(shape.decodes);
      whole.prompts += std::ssize(shape.chunks);
      whole.prompt_tokens += shape.prompt_tokens();
    }
    ++log_.steps;
    log_.slots += whole.decodes + whole.prompts;
    log_.prompt_tokens += whole.prompt_tokens;
    log_.joules += step.joules;
    if (log_.steps <= recording_.steps) log_.first_steps.push_back(whole);
    if (const StepShape& first = step.shapes.front();
        recording_.samples > 0 && whole.worker < system_.fleet.workers && first.sequences() > 0)
      samples_[first.chunks.empty() ? 0 : 1].offer(first);
  }

  /// The tokens that a decode step yields. Their mean is the acceptance length.
  Count accepted_tokens() {
    if (system_.policy.draft_tokens == 0) return 1;
    return static_cast<Count>(system_.policy.acceptance_length + acceptances_.uniform());
  }

  void end_step(std::size_t worker) {
    Member& member = members_[worker];
    const Worker::Step& step = member.engine.end_step();
    wake(worker);
    for (std::size_t rank = 0; rank < step.slots.size(); ++rank) {
      // Most sequences had their last token at one time.
      double last_s = 0;
      Count alike = 0;
      for (const auto& [sequence, prompt_tokens] : step.slots[rank]) {
        const bool had_token = sequence->made > 0;
        if (!advance(*sequence, prompt_tokens, step.start_s)) continue;
        if (had_token && sequence->last_token_s != last_s)
          log_.token_gaps.add(now_s_ - std::exchange(last_s, sequence->last_token_s),
                              std::exchange(alike, 0));
        alike += had_token ? 1 : 0;
        deliver_token(*sequence, member.first_port + rank);
      }
      log_.token_gaps.add(now_s_ - last_s, alike);
    }
  }

  /// Whether the step has given the sequence a token.
  bool advance(Sequence& sequence, Count prompt_tokens, double start_s) {
    sequence.is_in_step = false;
    if (sequence.scheduled_s < 0) sequence.scheduled_s = start_s;
    if (prompt_tokens == 0) {
      const Count tokens =
          std::min(accepted_tokens(), sequence.request->output_tokens - sequence.made);
      sequence.cached += tokens;
      sequence.made += tokens;
      return true;
    }
    sequence.cached += prompt_tokens;
    if (sequence.cached < sequence.known()) return false;
    if (++sequence.made == 1) sequence.first_token_s = now_s_;
    return true;
  }

  void deliver_token(Sequence& sequence, std::size_t number) {
    sequence.last_token_s = now_s_;
    const bool is_prefill_worker = number >= main_.size;
    if (!sequence.is_done() && !is_prefill_worker) return;
    Port& port = ports_[number];
    --port.load;
    scheduler_of(port).remove(sequence);
    const Holding holding = std::exchange(sequence.holding, {});
    if (!sequence.is_done())
      return route(main_, sequence).queued.push_back({&sequence, number, holding});
    scheduler_of(port).pool().release(*sequence.request, holding);
    end_request();
  }

  /// A rank's links carry one transfer at a time, and its steps go on meanwhile.
  void start_transfers(std::size_t number) {
    Port& port = ports_[number];
    while (!port.queued.empty() && scheduler_of(port).adopt(*port.queued.front().sequence)) {
      const Transfer& transfer = port.moving.emplace_back(port.queued.front());
      port.queued.pop_front();
      transfer.sequence->is_in_step = true;
      const Cost cost = system_.transfer(transfer.sequence->request->input_tokens);
      log_.joules += cost.joules;
      double& source_free_s = ports_[transfer.source].link_free_s;
      source_free_s = port.link_free_s =
          std::max({now_s_, source_free_s, port.link_free_s}) + cost.seconds;
      at(port.link_free_s, &Cluster::end_transfer, number);
    }
  }

  /// The decode worker answers the client, so the first token comes only now.
  void end_transfer(std::size_t number) {
    Port& port = ports_[number];
    const auto [sequence, source, holding] = port.moving.front();
    port.moving.pop_front();
    scheduler_of(ports_[source]).pool().release(*sequence->request, holding);
    sequence->is_in_step = false;
    sequence->first_token_s = sequence->last_token_s = now_s_;
    wake(port.worker);
    wake(ports_[source].worker);
  }

  const System& system_;
  const Traffic& traffic_;
  Recording recording_;
  const std::function<void(Count)>& on_progress_;
  Draws acceptances_;
  /// Of steps without prompts, and with them.
  std::array<Reservoir, 2> samples_;

  std::deque<Member> members_;
  std::vector<Port> ports_;
  Pool main_, prefill_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  Count scheduled_events_ = 0;
  double now_s_ = 0;
  /// The workers that the present events concern.
  std::vector<std::size_t> woken_;
  std::size_t sent_ = 0;
  Count ended_ = 0;
  Usage usage_;
  RunLog log_;
};

}  // namespace

RunLog run_system(const System& system, const Traffic& traffic, const Recording& recording,
                  const std::function<void(Count)>& on_progress) {
  return Cluster(system, traffic, recording, on_progress).run();
}

}  // namespace xsim::serving
