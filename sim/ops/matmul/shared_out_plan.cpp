#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/shared_out.hpp"

namespace xsim {
namespace {

using enum MatmulOperand;

/// The positions of a matmul's tensors.
enum Position : std::size_t { of_input, of_weights, of_output };

/// A plan that reads an operand twice must be this much faster than one that does not.
constexpr double reread_handicap = 1.04;

/// Cores start and end in step, and then wait longer for each other's tiles than their mean. This
/// share of a step also settles ties for short steps, of which `fast` can take a smaller sample.
constexpr double step_handicap = 0.25;

/// What one core moves, the bytes in a stream that would take the memory as long, and the requests.
struct Traffic {
  double bytes = 0;
  double weighted = 0;
  double requests = 0;

  Traffic operator*(double times) const {
    return {bytes * times, weighted * times, requests * times};
  }
};

/// What a core's tiles cost, whatever it keeps or shares. A side's index is 1 for its last tile,
/// which may be ragged, and 0 for the others.
struct TileCost {
  /// Of one pass over each operand.
  Traffic inputs;
  Traffic weights;
  /// The cycles of one batch.
  double stores = 0;
  double compute = 0;
  /// What the arrays and the stores move through the scratchpad's banks in one batch.
  double bank_bytes = 0;
  /// The cycles of a step, by m, n and k, and how much longer it holds its slots than its unit.
  std::array<std::array<std::array<double, 2>, 2>, 2> step{};
  double drain = 0;
};

/// Times a core's steps. Each loads into a slot, computes, and may leave a result to store. The DMA
/// engine works in order, so that store holds up the slot's next load.
class StepPipeline {
 public:
  StepPipeline(Count slots, double latency, double drain)
      : count_(slots), latency_(latency), drain_(drain) {}

  void step(double load, double compute, double store) {
    Slot& slot = next_slot();
    dma_ = std::max(dma_, slot.free_at) + slot.store + load;
    unit_ = std::max(unit_, dma_ + latency_) + compute;
    slot = {unit_ + drain_, store};
  }

  /// Calls `body(is_first, is_last)`, which takes `steps` steps. Once the slots have gone round, a
  /// further round stands for all iterations up to the last.
  template <class Body>
  void loop(Count iterations, double steps, const Body& body) {
    const auto round = static_cast<Count>(std::ceil(real(count_) / steps));
    const Count timed = std::min(iterations - 1, 2 * round + 1);
    double before = 0;
    for (Count i = 0; i < timed; ++i) {
      if (i == round + 1) before = unit_;
      body(i == 0, false);
    }
    if (timed < iterations - 1) skip((unit_ - before) / real(round) * real(iterations - 1 - timed));
    body(iterations == 1, true);
  }

  [[nodiscard]] double finish() {
    for (Count i = 0; i < count_; ++i) step(0, 0, 0);
    return dma_ + latency_;
  }

 private:
  struct Slot {
    double free_at = 0;
    double store = 0;
  };

  Slot& next_slot() {
    next_ = next_ + 1 < count_ ? next_ + 1 : 0;
    return slots_[next_];
  }

  void skip(double cycles) {
    dma_ += cycles;
    unit_ += cycles;
    for (Count i = 0; i < count_; ++i) slots_[i].free_at += cycles;
  }

  Count count_;
  double latency_;
  double drain_;
  std::vector<Slot> slots_ = std::vector<Slot>(count_);
  Count next_ = 0;
  double dma_ = 0;
  double unit_ = 0;
};

class SharedOutPlanner {
 public:
  SharedOutPlanner(const MatmulTask& task, const Precision& precision, const Target& target,
                   const Machine& machine, Ranking& ranking, bool transposes)
      : transposes_(transposes),
        task_(task),
        precision_(precision),
        target_(target),
        dma_(machine.dma().can),
        arrays_(target.path.on_lanes ? 1
                                     : ceil_div(machine.require(Role::matrix_unit).count,
                                                std::ssize(machine.cores))),
        grain_(target.array.fold_extents(target.path.dtype)),
        ranking_(ranking) {
    grain_.k = round_up(grain_.k, info(precision_.weights).block_values);
    grain_.n = round_up(grain_.n, task.column_grain());
  }

  void rank() {
    const Count cores = target_.cores;
    std::vector<Spread> spreads;
    const auto splits = [&](const char* key, Count maximum) {
      return ranking_.choices(key, split_counts(maximum), 1, cores);
    };
    for (const Count batch_cores : splits("split_batch", std::min(cores, task_.batch))) {
      for (const Count n_cores : splits("split_n", cores / batch_cores)) {
        for (const Count m_cores : splits("split_m", cores / batch_cores / n_cores)) {
          const Count left = std::min(task_.epilogue ? 1 : target_.stack->library.max_splits,
                                      cores / batch_cores / n_cores / m_cores);
          for (const Count k_cores : splits("split_k", left)) {
            if (k_cores <= left) add_spread(batch_cores, {m_cores, n_cores, k_cores}, spreads);
          }
        }
      }
    }
    // A good plan found early rules out most others.
    std::ranges::stable_sort(spreads, {}, &Spread::least_cost);
    for (const Spread& spread : spreads) {
      if (ranking_.could_win(spread.least_cost)) try_spread(spread.plan, spread.compute);
    }
  }

 private:
  /// A way to share out the work, with one tile for each core, and lower bounds for any tiles.
  struct Spread {
    SharedOutPlan plan;
    double compute;
    double least_cost;
  };

  [[nodiscard]] Occupancy multiply(const MatmulShape& shape) const {
    if (transposes_) return target_.matmul(shape, {target_.path.dtype, target_.path.dtype, false});
    return target_.matmul(shape, {precision_.activations, precision_.weights, true});
  }

  [[nodiscard]] WindowCover cover(const SharedOutPlan& plan) const {
    return {*task_.window, plan.tile.m, input_width(task_, plan.tile.k)};
  }

  /// The cycles of the lanes that prepare the operands of one step.
  [[nodiscard]] double converting(const SharedOutPlan& plan) const {
    const auto [m, n, k] = plan.tile;
    double cycles = 0;
    if (plan.converts_input(precision_)) {
      cycles += target_.conversion(precision_.activations, plan.path.dtype,
                                   task_.window ? std::llround(cover(plan).usual_pixels()) : m,
                                   task_.window ? cover(plan).usual_channels() : k);
    }
    if (plan.converts_weights(precision_)) {
      cycles += target_.conversion(precision_.weights, plan.path.dtype,
                                   n * (transposes_ ? transposing_steps(target_.lanes) : 1), k);
    }
    return cycles;
  }

  /// A lower bound on `cost` for any depth of the plan's tiles, whatever they keep and share.
  [[nodiscard]] double least_cost(SharedOutPlan plan, double compute) const {
    const auto [m, n, k] = plan.share;
    const MatmulShape tiles = plan.tiles();
    const auto streamed = [](double bytes) { return Traffic{bytes, bytes}; };
    const double input_row = task_.window ? 0 : real(row_bytes(precision_.activations, k));
    const double weights_row = real(row_bytes(precision_.weights, k));
    plan.shared = target_.multicast ? both : neither;
    double least = HUGE_VAL;
    for (const MatmulOperand kept : {neither, input, weights}) {
      const double panel = kept == input     ? input_row * real(plan.tile.m)
                           : kept == weights ? weights_row * real(plan.tile.n)
                                             : 0;
      if (panel > real(target_.scratchpad_bytes)) continue;
      plan.kept = kept;
      const double loads =
          real(batches(plan)) *
          load_cycles(plan, streamed(input_row * real(m) * real(kept == input ? 1 : tiles.n)),
                      streamed(weights_row * real(n) * real(kept == weights ? 1 : tiles.m)));
      least = std::min(least, ranked(plan, std::max(compute, loads), loads));
    }
    return least;
  }

  void add_spread(Count batch_cores, const MatmulShape& cores, std::vector<Spread>& spreads) const {
    const auto m = even_share(task_.shape.m, cores.m, grain_.m);
    const auto n = even_share(task_.shape.n, cores.n, grain_.n);
    const auto k = even_share(task_.shape.k, cores.k, grain_.k);
    if (!m || !n || !k) return;
    const SharedOutPlan plan{.batch_cores = batch_cores,
                             .cores = cores,
                             .share = {*m, *n, *k},
                             .tile = {*m, *n, *k},
                             .path = target_.path,
                             .transposes = transposes_};
    const double compute = real(batches(plan)) * real(multiply(plan.share).interval);
    spreads.push_back({plan, compute, least_cost(plan, compute)});
  }

  void try_spread(SharedOutPlan plan, double least_compute) {
    // Without overlap, every cut of the streaming dimension pays another fill and drain.
    const bool keeps_stream_whole = !target_.array.overlap_folds && !target_.array.resumes_folds &&
                                    ranking_.resident(target_, footprint(plan)) > 0;
    const auto sizes = [&](const char* key, Count MatmulShape::*side, Count min_grain) {
      const bool is_whole = keeps_stream_whole && side == target_.array.streaming_side();
      std::vector<Count> usual =
          tile_sizes(plan.share.*side, is_whole ? plan.share.*side : grain_.*side);
      return ranking_.choices(key, std::move(usual), min_grain);
    };
    const std::vector<Count> n_sizes = sizes("tile_n", &MatmulShape::n, task_.column_grain());
    const std::vector<Count> k_sizes =
        sizes("tile_k", &MatmulShape::k, info(precision_.weights).block_values);
    for (const Count tile_m : sizes("tile_m", &MatmulShape::m, 1)) {
      for (const Count tile_n : n_sizes) {
        plan.tile = {tile_m, tile_n, plan.share.k};
        if (!ranking_.could_win(least_cost(plan, least_compute))) continue;
        for (const Count tile_k : k_sizes) {
          plan.tile.k = tile_k;
          if (!ranking_.could_win(waiting_for_slots(plan))) break;
          try_tile(plan);
        }
      }
    }
  }

  /// Each step holds a slot for at least the memory's latency.
  [[nodiscard]] double waiting_for_slots(const SharedOutPlan& plan) const {
    const auto [m, n, k] = plan.tiles();
    return real(m) * real(n) * real(k) * target_.memory_latency / real(stages_.front());
  }

  void try_tile(SharedOutPlan plan) {
    const MatmulShape tiles = plan.tiles();
    plan.buffering = stages_.back();
    if (ranking_.resident(target_, footprint(plan)) == 0) return;
    const TileCost tile = cost_of_tiles(plan);
    if (!ranking_.could_win(least_cost(plan, real(batches(plan)) * tile.compute))) return;
    for (const MatmulOperand kept : {neither, input, weights}) {
      if ((kept == input && tiles.n == 1) || (kept == weights && tiles.m == 1)) continue;
      plan.kept = kept;
      for (const Count stages : stages_) {
        plan.buffering = stages;
        if (ranking_.resident(target_, footprint(plan)) == 0) continue;
        const bool share_input = target_.multicast && plan.cores.n > 1;
        const bool share_weights = target_.multicast && plan.cores.m > 1;
        for (const MatmulOperand shared : {input, weights, neither}) {
          if (shared == input     ? share_input
              : shared == weights ? share_weights
                                  : !share_input && !share_weights) {
            plan.shared = shared;
            offer(plan, tile);
          }
        }
        plan.shared = both;
        if (share_input && share_weights && can_share_both(plan)) offer(plan, tile);
        break;
      }
    }
  }

  void offer(const SharedOutPlan& plan, const TileCost& tile) {
    const auto [m, n, k] = task_.shape;
    const auto again = [&](Position position, MatmulOperand operand, Count cores, Count tiles) {
      const Count reads = (plan.kept == operand ? 1 : tiles) * cores / plan.sharers(operand);
      return target_.is_on_chip(position) ? 0 : real(task_.batch) * real(reads - 1);
    };
    const std::optional<double> cycles = cost(plan, tile);
    if (!cycles || !ranking_.could_win(*cycles)) return;
    const MatmulShape tiles = plan.tiles();
    ranking_.offer(plan, *cycles,
                   again(of_input, input, plan.cores.n, tiles.n) * input_share(task_, plan.tile.m) *
                           real(m) * real(row_bytes(precision_.activations, k)) +
                       again(of_weights, weights, plan.cores.m, tiles.m) * real(n) *
                           real(row_bytes(precision_.weights, k)));
  }

  /// All cores of the grid wait for each other at each load, so none may skip one at an edge. With
  /// few cores, one axis saves enough.
  [[nodiscard]] bool can_share_both(const SharedOutPlan& plan) const {
    constexpr Count min_cores = 16;
    const auto has_all_tiles = [&](Count MatmulShape::*side) {
      const Count last = task_.shape.*side - (plan.cores.*side - 1) * plan.share.*side;
      return ceil_div(last, plan.tile.*side) == plan.tiles().*side;
    };
    return plan.cores.m * plan.cores.n >= min_cores && !task_.window &&
           has_all_tiles(&MatmulShape::m) && has_all_tiles(&MatmulShape::n);
  }

  [[nodiscard]] Count footprint(const SharedOutPlan& plan) const {
    const auto [m, n, k] = plan.tile;
    Footprint room;
    room.add(precision_.activations, 1, input_room(task_, plan.tile, precision_.activations),
             plan.slots(input));
    room.add(precision_.weights, n, task_.weight_width(k, precision_.weights), plan.slots(weights));
    if (plan.converts_input(precision_))
      room.add(plan.path.dtype, 1, converted_room(task_, plan.tile), plan.buffering);
    if (plan.converts_weights(precision_)) room.add(plan.path.dtype, n, k, plan.buffering);
    room.add(Dtype::fp32, m, n, plan.tiles().k > 1 ? 1 : 0);
    room.add(plan.output_dtype(precision_), m, n, plan.output_slots());
    ResultTile::add_room(room, task_, plan.result(precision_), precision_.activations);
    return room.bytes();
  }

  [[nodiscard]] Traffic traffic(Position operand, Dtype dtype, Count rows, Count cols,
                                Count tile_cols, Count pitch) const {
    const double bytes = real(rows) * real(row_bytes(dtype, cols));
    const Count run = row_bytes(dtype, tile_cols);
    const Count apart = row_bytes(dtype, pitch);
    return {bytes, bytes * target_.byte_cost(operand, run, apart),
            bytes / request_bytes(run, apart)};
  }

  /// A request holds only whole rows, and a longer row is cut at aligned addresses.
  [[nodiscard]] double request_bytes(Count run, Count pitch) const {
    const Count most = dma_.request_bytes;
    if (run >= pitch) return real(most);
    if (run <= most) return real(most / run * run);
    return real(run) / (real(run - std::gcd(std::gcd(run, pitch), most)) / real(most) + 1);
  }

  /// The cycles of one core's transfers, if nothing but its requests in flight holds them up.
  [[nodiscard]] double waiting_cycles(double requests) const {
    return requests * round_trip_ / real(dma_.requests_in_flight());
  }

  /// One pass over a core's share of the input.
  [[nodiscard]] Traffic input_traffic(const SharedOutPlan& plan) const {
    const auto [m, n, k] = plan.share;
    const Dtype dtype = precision_.activations;
    if (!task_.window)
      return traffic(of_input, dtype, m, k, plan.tile.k, task_.shape.k) *
             input_share(task_, plan.tile.m);
    const WindowCover loaded = cover(plan);
    const Count channels = loaded.usual_channels();
    return traffic(of_input, dtype, 1, channels, channels, task_.window->channels) *
           (real(m) / real(plan.tile.m) * real(k) / real(plan.tile.k) * loaded.usual_pixels());
  }

  [[nodiscard]] static MatmulShape last_tile(const SharedOutPlan& plan) {
    const auto last = [&](Count MatmulShape::*side) {
      return (plan.share.*side - 1) % plan.tile.*side + 1;
    };
    return {last(&MatmulShape::m), last(&MatmulShape::n), last(&MatmulShape::k)};
  }

  /// Each tile, whole or ragged, is cut into folds of its own.
  [[nodiscard]] double step_cycles(const SharedOutPlan& plan, const MatmulShape& tile,
                                   double convert) const {
    // On the vector lanes, a partial tile takes as long as a full one, and conversion adds to the
    // time.
    if (plan.path.on_lanes)
      return real(tile.m) / real(plan.tile.m) * (real(multiply(plan.tile).interval) + convert);
    const double converting = convert > 0 ? convert * real(tile.n) * real(tile.k) /
                                                (real(plan.tile.n) * real(plan.tile.k))
                                          : 0;
    if (!target_.array.resumes_folds) return std::max(converting, real(multiply(tile).interval));
    MatmulShape strip = tile;
    Count MatmulShape::*const streaming = target_.array.streaming_side();
    strip.*streaming = plan.share.*streaming;
    return std::max(converting, real(multiply(strip).interval) * real(tile.*streaming) /
                                    real(strip.*streaming));
  }

  /// What the arrays move through the banks in one step. An operand that streams is read again for
  /// each fold beside it, and the sums come in and go out.
  [[nodiscard]] double array_bytes(const SharedOutPlan& plan, const MatmulShape& tile) const {
    if (plan.path.on_lanes) return 0;
    const ArrayShape& array = target_.array;
    const auto passes = [&](Dataflow stationary, Count extent, Count fold) {
      return array.dataflow == stationary ? 1 : real(ceil_div(extent, std::max(fold, array.patch)));
    };
    const Count fold_m = array.dataflow == Dataflow::output_stationary ? array.rows : array.cols;
    const double rows = real(tile.m) * passes(Dataflow::input_stationary, tile.n, array.cols) +
                        real(tile.n) * passes(Dataflow::weight_stationary, tile.m, fold_m);
    const Count result_row = tile.k < plan.share.k
                                 ? 2 * row_bytes(Dtype::fp32, tile.n)
                                 : row_bytes(plan.output_dtype(precision_), tile.n);
    return rows * real(row_bytes(plan.path.dtype, tile.k)) + real(tile.m) * real(result_row);
  }

  /// The cycles that some ports of the scratchpad's banks take for `bytes`.
  [[nodiscard]] double bank_cycles(double bytes, Count ports) const {
    return bytes / (target_.scratchpad_bytes_per_cycle * real(std::min(ports, dma_.ports)));
  }

  [[nodiscard]] TileCost cost_of_tiles(const SharedOutPlan& plan) const {
    const auto [m, n, k] = plan.share;
    const Traffic outputs =
        traffic(of_output, plan.output_dtype(precision_), m, n, plan.tile.n, task_.shape.n);
    const Occupancy whole = multiply(plan.tile);
    const double convert = converting(plan);
    TileCost cost{
        .inputs = input_traffic(plan),
        .weights = traffic(of_weights, precision_.weights, n, k, plan.tile.k, task_.shape.k),
        .stores = std::max(
            waiting_cycles(outputs.requests),
            target_.transfer_cycles({{of_output, outputs.weighted * filled(plan, &MatmulShape::m) *
                                                     filled(plan, &MatmulShape::n)}},
                                    real(plan.blocks()), outputs.bytes)),
        .bank_bytes = outputs.bytes,
        .drain = real(whole.latency - whole.interval) + (plan.path.on_lanes ? 0 : convert)};
    const std::array sizes{plan.tile, last_tile(plan)};
    const MatmulShape tiles = plan.tiles();
    const std::array counts{MatmulShape{tiles.m - 1, tiles.n - 1, tiles.k - 1},
                            MatmulShape{1, 1, 1}};
    for (const std::size_t i : {0, 1}) {
      for (const std::size_t j : {0, 1}) {
        for (const std::size_t l : {0, 1}) {
          const double count = real(counts[i].m) * real(counts[j].n) * real(counts[l].k);
          if (count == 0) continue;
          const MatmulShape tile{sizes[i].m, sizes[j].n, sizes[l].k};
          const double bytes = array_bytes(plan, tile);
          cost.step[i][j][l] =
              std::max(step_cycles(plan, tile, convert), bank_cycles(bytes, arrays_));
          cost.bank_bytes += count * bytes;
          cost.compute += count * cost.step[i][j][l];
        }
      }
    }
    return cost;
  }

  /// The mean part of a core's share that lies within the matrix.
  [[nodiscard]] double filled(const SharedOutPlan& plan, Count MatmulShape::*side) const {
    return real(task_.shape.*side) / (real(plan.cores.*side) * real(plan.share.*side));
  }

  [[nodiscard]] double load_cycles(const SharedOutPlan& plan, const Traffic& inputs,
                                   const Traffic& all_weights) const {
    const double k = filled(plan, &MatmulShape::k);
    const double m = k * filled(plan, &MatmulShape::m) / real(plan.sharers(input));
    const double n = k * filled(plan, &MatmulShape::n) / real(plan.sharers(weights));
    return std::max(waiting_cycles(inputs.requests + all_weights.requests),
                    target_.transfer_cycles(
                        {{of_input, inputs.weighted * m}, {of_weights, all_weights.weighted * n}},
                        real(plan.blocks()), inputs.bytes + all_weights.bytes));
  }

  [[nodiscard]] Count batches(const SharedOutPlan& plan) const {
    return ceil_div(task_.batch, plan.batch_cores);
  }

  /// The cycles from a core's first load to its last store, in the order of the kernel's loops.
  [[nodiscard]] double pipelined(const SharedOutPlan& plan, const TileCost& tile) const {
    const MatmulShape tiles = plan.tiles();
    const std::array sizes{plan.tile, last_tile(plan)};
    const auto part = [&](Count MatmulShape::*side, bool is_last) {
      return real(sizes[is_last ? 1 : 0].*side) / real(plan.share.*side);
    };
    const std::array k_parts{part(&MatmulShape::k, false), part(&MatmulShape::k, true)};
    StepPipeline pipeline(plan.buffering, target_.memory_latency, tile.drain);
    const auto result = [&](bool ends_m, bool ends_n, bool loads_kept) {
      const double m = part(&MatmulShape::m, ends_m);
      const double n = part(&MatmulShape::n, ends_n);
      const double loads =
          load_cycles(plan, tile.inputs * (plan.kept != input || loads_kept ? m : 0),
                      tile.weights * (plan.kept != weights || loads_kept ? n : 0));
      const auto& computes = tile.step[ends_m ? 1 : 0][ends_n ? 1 : 0];
      pipeline.loop(tiles.k, 1, [&](bool, bool is_last) {
        const std::size_t l = is_last ? 1 : 0;
        pipeline.step(loads * k_parts[l], computes[l], is_last ? tile.stores * m * n : 0);
      });
    };
    const bool n_is_outer = plan.kept == weights;
    const Count outer = n_is_outer ? tiles.n : tiles.m;
    const Count inner = n_is_outer ? tiles.m : tiles.n;
    const double panel_steps = real(inner) * real(tiles.k);
    pipeline.loop(batches(plan), real(outer) * panel_steps, [&](bool, bool) {
      pipeline.loop(outer, panel_steps, [&](bool, bool ends_outer) {
        pipeline.loop(inner, real(tiles.k), [&](bool is_first, bool ends_inner) {
          result(n_is_outer ? ends_inner : ends_outer, n_is_outer ? ends_outer : ends_inner,
                 is_first);
        });
      });
    });
    return pipeline.finish();
  }

  /// Nothing if the plan is out of the running.
  [[nodiscard]] std::optional<double> cost(const SharedOutPlan& plan, const TileCost& tile) const {
    const MatmulShape tiles = plan.tiles();
    const Count input_passes = plan.kept == input ? 1 : tiles.n;
    const Count weight_passes = plan.kept == weights ? 1 : tiles.m;
    const double times = real(batches(plan));
    const double transfers =
        times * (tile.stores + load_cycles(plan, tile.inputs * real(input_passes),
                                           tile.weights * real(weight_passes)));
    const double combining = plan.cores.k > 1 ? 1.5 * times * tile.stores : 0;
    const double banks = bank_cycles(tile.bank_bytes + tile.inputs.bytes * real(input_passes) +
                                         tile.weights.bytes * real(weight_passes),
                                     dma_.ports);
    const double least = std::max({transfers, times * tile.compute, times * banks});
    if (!ranking_.could_win(ranked(plan, least + combining, transfers))) return std::nullopt;
    const double cycles = std::max(least, pipelined(plan, tile) - 2 * target_.memory_latency);
    const double steps = times * real(tiles.m) * real(tiles.n) * real(tiles.k);
    return ranked(plan, cycles + combining + step_handicap * transfers / steps, transfers);
  }

  /// Adds what no tile changes, and the handicaps for traffic.
  [[nodiscard]] double ranked(const SharedOutPlan& plan, double cycles, double transfers) const {
    const MatmulShape tiles = plan.tiles();
    const bool reads_once =
        plan.cores.k == 1 &&
        (plan.kept == input ? 1 : tiles.n) * plan.cores.n == plan.sharers(input) &&
        (plan.kept == weights ? 1 : tiles.m) * plan.cores.m == plan.sharers(weights);
    cycles += 2 * target_.memory_latency + target_.launch_cycles(plan.blocks());
    if (plan.cores.k > 1) cycles += combine_overhead(plan.cores.k, target_);
    return ranked_cost(cycles * (reads_once ? 1 : reread_handicap), transfers, true);
  }

  bool transposes_;
  const MatmulTask& task_;
  Precision precision_;
  const Target& target_;
  const Capabilities& dma_;
  /// Of one core.
  Count arrays_;
  /// Of a request: the unloaded latency, and the time that its own bytes take.
  double round_trip_ =
      target_.memory_latency + target_.transfer_cycles(real(dma_.request_bytes), 0);
  MatmulShape grain_;
  Ranking& ranking_;
  std::vector<Count> stages_ = ranking_.stages();
};

}  // namespace

Tiling SharedOutPlan::keys() const {
  const auto name = [](MatmulOperand operand) {
    return std::array{"neither", "input", "weights", "both"}.at(static_cast<std::size_t>(operand));
  };
  Tiling keys;
  if (path.on_lanes) keys.set("kernel", transposes ? "outer" : "dot");
  keys.set("tile_m", tile.m).set("tile_n", tile.n).set("tile_k", tile.k).set("stages", buffering);
  keys.set("split_batch", batch_cores)
      .set("split_m", cores.m)
      .set("split_n", cores.n)
      .set("split_k", cores.k);
  return keys.set("kept", name(kept)).set("multicast", name(shared));
}

void rank_shared_out_plans(const MatmulTask& task, const TaskContext& context, Ranking& ranking) {
  const Precision& precision = context.op->precision;
  const bool is_inline = context.op->strategy == Strategy::inline_lanes;
  const ArithmeticPath path =
      (is_inline ? lanes_path : path_for)(*context.machine, precision.activations);
  const Target target(
      context, path,
      task.epilogue || precision.weights != path.dtype || precision.activations != path.dtype);
  SharedOutPlanner(task, precision, target, *context.machine, ranking, false).rank();
  if (path.on_lanes && !is_inline)
    SharedOutPlanner(task, precision, target, *context.machine, ranking, true).rank();
}

}  // namespace xsim
