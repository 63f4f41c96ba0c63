// The kernel of a collective. An iteration of a block takes the same chunk of every part through
// all rounds. These are unrolled, since sampling a loop would separate sends from their receives.

#include "sim/compile/lowering/tiles.hpp"
#include "sim/ops/collective/libraries.hpp"

namespace xsim {
namespace {

class ExchangeKernel {
 public:
  ExchangeKernel(Call& call, const CollectiveTask& task, const ExchangePlan& plan,
                 const TaskContext& context)
      : task_(task),
        plan_(plan),
        link_(link_of(*context.machine)),
        schedule_(schedule_of(plan.algorithm, task, RankLayout(link_, task.chips, task.nodes),
                              link_.topology)),
        costs_(costs_of(plan.protocol, task, *context.machine)),
        dtype_(context.op->precision.activations),
        kernel_(call, task.name(), plan.blocks),
        source_(kernel_.tensor("source", context.tensors[0])),
        result_(kernel_.tensor("result", context.tensors[1])),
        mine_(kernel_.buffer("Mine", dtype_, schedule_.widest(), plan.piece, plan.slots)),
        theirs_(kernel_.buffer("Theirs", dtype_, schedule_.widest(), plan.piece, plan.slots)) {}

  void write() {
    const Count chunk = plan_.piece * plan_.depth;
    kernel_.set_resident(plan_.resident);
    if (costs_.has_barriers) meet_all_ranks();
    kernel_.loop("at", kernel_.block() * chunk, schedule_.part, plan_.blocks * chunk,
                 [&](const Expr& at) { write_chunk(at); });
    if (costs_.has_barriers) meet_all_ranks();
  }

 private:
  /// A piece of a chunk, and how many of its parts have been loaded and stored.
  struct Piece {
    Expr at;
    Expr count;
    Count loaded = 0;
    Count stored = 0;
  };

  /// The other pieces of a chunk cover the latency of each.
  void write_chunk(const Expr& at) {
    std::vector<Piece> pieces;
    for (Count i = 0; i < plan_.depth; ++i) {
      const Expr start = at + i * plan_.piece;
      pieces.push_back(
          {start, kernel_.let("count", max(0, clipped(start, plan_.piece, schedule_.part)))});
    }
    const Count rounds = std::ssize(schedule_.rounds);
    for (Count step = 0; step < plan_.depth + rounds * plan_.lag; ++step) {
      for (Count round = std::min(rounds, step / plan_.lag);
           round >= 0 && step - round * plan_.lag < plan_.depth; --round)
        enter_round(round, pieces[step - round * plan_.lag]);
    }
    if (costs_.has_chunks) wait();
  }

  /// Ends the piece's round before, if any, and begins this one.
  void enter_round(std::size_t round, Piece& piece) {
    const std::vector<Round>& rounds = schedule_.rounds;
    const Operand& carried = round > 0 ? receive(rounds[round - 1], piece) : mine_;
    if (round < rounds.size()) send(rounds[round], piece, carried);
    if (round > 0 || !schedule_.copies_own_part) return;
    if (rounds.front().source == Round::Source::load_each) load(piece, 1);
    store(mine_, piece, 1);
  }

  void send(const Round& round, Piece& piece, const Operand& last) {
    using enum Round::Source;
    const Cycles delay = costs_.delay + (&round == &schedule_.rounds.back() ? costs_.drain : 0);
    if (round.source == one_load) load(piece, round.sent);
    for (const Expr& peer : round.peers) {
      if (round.source == load_each) load(piece, round.sent);
      post(round.source == carried ? last : mine_, piece.count, peer);
      set_rows(round.sent);
      if (round.work != SwitchWork::none)
        kernel_.set(attribute::switch_work, static_cast<Count>(round.work));
      if (delay > 0) kernel_.set(attribute::delay, delay);
      if (costs_.line_flags == 0) continue;
      const Expr bytes = value_offset(dtype_, piece.count) * round.sent;
      kernel_.set(attribute::flags,
                  Expr::apply(Expr::Op::ceil_div, {bytes, costs_.line_data}) * costs_.line_flags);
    }
  }

  /// Returns the buffer that holds the round's result.
  const Operand& receive(const Round& round, Piece& piece) {
    const bool sums_in_mine = round.adds && (round.addends > 0 || round.peers.size() > 1);
    const Operand& result = sums_in_mine ? mine_ : theirs_;
    if (round.addends > 0) load(piece, round.addends);
    for (const Expr& peer : round.peers) {
      kernel_.receive(theirs_, piece.count, peer);
      set_rows(round.received);
      if (round.adds)
        kernel_.vector(VectorFunction::accumulate, {result, sums_in_mine ? theirs_ : mine_},
                       round.received, piece.count);
      if (round.stores && (!round.adds || &peer == &round.peers.back()))
        store(result, piece, round.received);
    }
    return result;
  }

  /// A flag goes to each other rank, once all before it has ended.
  void meet_all_ranks() {
    wait();
    for (Count peer = 1; peer < task_.chips; ++peer) post(mine_, 1, peer);
    for (Count peer = 1; peer < task_.chips; ++peer) kernel_.receive(theirs_, 1, peer);
    wait();
  }

  void post(const Operand& tile, const Expr& count, const Expr& peer) {
    kernel_.send(tile, count, peer);
    kernel_.set(attribute::chips, task_.chips);
    if (task_.nodes > 0) kernel_.set(attribute::nodes, task_.nodes);
  }
  void set_rows(Count rows) {
    if (rows > 1) kernel_.set(attribute::rows, rows);
  }
  void wait() { kernel_.add(Verb::wait, 0, {}, {}); }

  /// The next `parts` parts of a piece.
  [[nodiscard]] Region next(const Expr& base, const Piece& piece, Count& done, Count parts) const {
    const Count first = std::exchange(done, done + parts);
    return {base + value_offset(dtype_, piece.at + first * schedule_.part), parts, piece.count,
            parts > 1 ? Expr(row_bytes(dtype_, schedule_.part)) : Expr()};
  }
  void load(Piece& piece, Count parts) {
    kernel_.load(mine_, next(source_, piece, piece.loaded, parts));
  }
  /// A multicast also brings the parts that the rank had.
  void store(const Operand& tile, Piece& piece, Count parts) {
    kernel_.store(tile,
                  next(result_, piece, piece.stored, std::min(parts, task_.chips - piece.stored)));
  }

  CollectiveTask task_;
  ExchangePlan plan_;
  const LinkConfig& link_;
  RoundSchedule schedule_;
  ProtocolCosts costs_;
  Dtype dtype_;
  KernelBuilder kernel_;
  Expr source_, result_;
  Operand mine_, theirs_;
};

}  // namespace

Mapping map_task(const CollectiveTask& task, const TaskContext& context) {
  Mapping mapping =
      choose_plan(context, [&](Ranking& ranking) { rank_exchanges(task, context, ranking); });
  const ExchangePlan& plan = *mapping.best<ExchangePlan>();
  ExchangeKernel(mapping.calls.emplace_back(), task, plan, context).write();
  mapping.host_work = costs_of(plan.protocol, task, *context.machine).overhead;
  return mapping;
}

}  // namespace xsim
