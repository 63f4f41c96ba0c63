#include "sim/ops/matmul/shared_out_estimate.hpp"

#include <numeric>

#include "sim/ops/matmul/step_pipeline.hpp"

namespace xsim {
namespace {

using enum MatmulOperand;

/// A plan that reads an operand twice must be this much faster than one that does not.
constexpr double reread_handicap = 1.04;

/// The same for one that keeps a whole grid of cores in step for a few rows each, so that they camp
/// on one memory, and for one that leaves a die idle, so that data crosses its link only one way.
constexpr double crowding_handicap = 1.03;

/// Cores start and end in step, and then wait longer for each other's tiles than their mean. This
/// share of a step also settles ties for short steps, of which `fast` can take a smaller sample.
constexpr double step_handicap = 0.25;

}  // namespace

SharedOutEstimate::SharedOutEstimate(const MatmulTask& task, const Precision& precision,
                                     const Target& target, const Machine& machine, bool transposes)
    : transposes_(transposes),
      task_(task),
      precision_(precision),
      target_(target),
      dma_(machine.dma().can),
      accumulators_(unit_on(machine, target.path).has_accumulators()
                        ? machine.find(Role::accumulators)
                        : nullptr),
      hertz_(machine.clock.hertz()),
      cores_of_last_die_(target.cores / machine.dies()),
      arrays_(target.path.on_lanes
                  ? 1
                  : ceil_div(unit_on(machine, target.path).count, std::ssize(machine.cores))),
      round_trip_(target.memory_latency + target.transfer_cycles(real(dma_.request_bytes), 0)) {}

double SharedOutEstimate::accumulating(const SharedOutPlan& plan, const MatmulShape& tile) const {
  if (accumulators_ == nullptr || plan.tile.k >= plan.share.k) return 0;
  return 2 * real(tile_bytes(Dtype::fp32, tile.m, tile.n)) * hertz_ /
         accumulators_->can.bytes_per_second;
}

Occupancy SharedOutEstimate::multiply(const MatmulShape& shape) const {
  if (transposes_) return target_.matmul(shape, {target_.path.dtype, target_.path.dtype, false});
  return target_.matmul(shape, {precision_.activations, precision_.weights, true});
}

WindowCover SharedOutEstimate::cover(const SharedOutPlan& plan) const {
  return {*task_.window, plan.tile.m, input_width(task_, plan.tile.k)};
}

double SharedOutEstimate::converting(const SharedOutPlan& plan) const {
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

double SharedOutEstimate::min_cost(SharedOutPlan plan, double compute) const {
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

SharedOutEstimate::Traffic SharedOutEstimate::traffic(Position operand, Dtype dtype, Count rows,
                                                      Count cols, Count tile_cols,
                                                      Count pitch) const {
  const double bytes = real(rows) * real(row_bytes(dtype, cols));
  const Count run = row_bytes(dtype, tile_cols);
  const Count apart = row_bytes(dtype, pitch);
  return {bytes, bytes * target_.byte_cost(operand, run, apart), bytes / request_bytes(run, apart)};
}

double SharedOutEstimate::request_bytes(Count run, Count pitch) const {
  const Count most = dma_.request_bytes;
  if (run >= pitch) return real(most);
  if (run <= most) return real(most / run * run);
  return real(run) / (real(run - std::gcd(std::gcd(run, pitch), most)) / real(most) + 1);
}

double SharedOutEstimate::waiting_cycles(double requests) const {
  return requests * round_trip_ / real(dma_.requests_in_flight());
}

SharedOutEstimate::Traffic SharedOutEstimate::input_traffic(const SharedOutPlan& plan) const {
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

MatmulShape SharedOutEstimate::last_tile(const SharedOutPlan& plan) {
  const auto last = [&](Count MatmulShape::*side) {
    return (plan.share.*side - 1) % plan.tile.*side + 1;
  };
  return {last(&MatmulShape::m), last(&MatmulShape::n), last(&MatmulShape::k)};
}

double SharedOutEstimate::step_cycles(const SharedOutPlan& plan, const MatmulShape& tile,
                                      double convert) const {
  // On the vector lanes, a partial tile takes as long as a full one, and conversion adds to the
  // time.
  if (plan.path.on_lanes)
    return real(tile.m) / real(plan.tile.m) * (real(multiply(plan.tile).interval) + convert);
  const double converting =
      convert > 0 ? convert * real(tile.n) * real(tile.k) / (real(plan.tile.n) * real(plan.tile.k))
                  : 0;
  if (!target_.array.resumes_folds) return std::max(converting, real(multiply(tile).interval));
  MatmulShape strip = tile;
  Count MatmulShape::*const streaming = target_.array.streaming_side();
  strip.*streaming = plan.share.*streaming;
  return std::max(converting,
                  real(multiply(strip).interval) * real(tile.*streaming) / real(strip.*streaming));
}

double SharedOutEstimate::array_bytes(const SharedOutPlan& plan, const MatmulShape& tile) const {
  if (plan.path.on_lanes) return 0;
  const ArrayShape& array = target_.array;
  const auto passes = [&](Dataflow stationary, Count extent, Count fold) {
    return array.dataflow == stationary ? 1 : real(ceil_div(extent, std::max(fold, array.patch)));
  };
  const Count fold_m = array.dataflow == Dataflow::output_stationary ? array.rows : array.cols;
  const double rows = real(tile.m) * passes(Dataflow::input_stationary, tile.n, array.cols) +
                      real(tile.n) * passes(Dataflow::weight_stationary, tile.m, fold_m);
  const Count result_row = tile.k < plan.share.k && accumulators_ == nullptr
                               ? 2 * row_bytes(Dtype::fp32, tile.n)
                               : row_bytes(plan.output_dtype(precision_), tile.n);
  return rows * real(row_bytes(plan.path.dtype, tile.k)) + real(tile.m) * real(result_row);
}

double SharedOutEstimate::bank_cycles(double bytes, Count ports) const {
  return bytes / (target_.scratchpad_bytes_per_cycle * real(std::min(ports, dma_.ports)));
}

SharedOutEstimate::TileCost SharedOutEstimate::cost_of_tiles(const SharedOutPlan& plan) const {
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
  const std::array counts{MatmulShape{tiles.m - 1, tiles.n - 1, tiles.k - 1}, MatmulShape{1, 1, 1}};
  for (const std::size_t i : {0, 1}) {
    for (const std::size_t j : {0, 1}) {
      for (const std::size_t l : {0, 1}) {
        const double count = real(counts[i].m) * real(counts[j].n) * real(counts[l].k);
        if (count == 0) continue;
        const MatmulShape tile{sizes[i].m, sizes[j].n, sizes[l].k};
        const double bytes = array_bytes(plan, tile);
        cost.step[i][j][l] = std::max({step_cycles(plan, tile, convert),
                                       bank_cycles(bytes, arrays_), accumulating(plan, tile)});
        cost.bank_bytes += count * bytes;
        cost.compute += count * cost.step[i][j][l];
      }
    }
  }
  return cost;
}

double SharedOutEstimate::filled(const SharedOutPlan& plan, Count MatmulShape::*side) const {
  return real(task_.shape.*side) / (real(plan.cores.*side) * real(plan.share.*side));
}

double SharedOutEstimate::load_cycles(const SharedOutPlan& plan, const Traffic& inputs,
                                      const Traffic& all_weights) const {
  const double k = filled(plan, &MatmulShape::k);
  const double m = k * filled(plan, &MatmulShape::m) / real(plan.sharers(input));
  const double n = k * filled(plan, &MatmulShape::n) / real(plan.sharers(weights));
  return std::max(waiting_cycles(inputs.requests + all_weights.requests),
                  target_.transfer_cycles(
                      {{of_input, inputs.weighted * m}, {of_weights, all_weights.weighted * n}},
                      real(plan.blocks()), inputs.bytes + all_weights.bytes));
}

Count SharedOutEstimate::batches(const SharedOutPlan& plan) const {
  return ceil_div(task_.batch, plan.batch_cores);
}

double SharedOutEstimate::pipelined(const SharedOutPlan& plan, const TileCost& tile) const {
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
    const double loads = load_cycles(plan, tile.inputs * (plan.kept != input || loads_kept ? m : 0),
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

std::optional<double> SharedOutEstimate::cost(const SharedOutPlan& plan, const TileCost& tile,
                                              const Ranking& ranking) const {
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
  if (!ranking.could_win(ranked(plan, least + combining, transfers))) return std::nullopt;
  const double cycles = std::max(least, pipelined(plan, tile) - 2 * target_.memory_latency);
  const double steps = times * real(tiles.m) * real(tiles.n) * real(tiles.k);
  const bool crowds = (plan.shared == both && plan.share.m < target_.array.rows) ||
                      plan.blocks() <= target_.cores - cores_of_last_die_;
  return ranked(plan, cycles + combining + step_handicap * transfers / steps, transfers) *
         (crowds ? crowding_handicap : 1);
}

double SharedOutEstimate::ranked(const SharedOutPlan& plan, double cycles, double transfers) const {
  const MatmulShape tiles = plan.tiles();
  const bool reads_once =
      plan.cores.k == 1 &&
      (plan.kept == input ? 1 : tiles.n) * plan.cores.n == plan.sharers(input) &&
      (plan.kept == weights ? 1 : tiles.m) * plan.cores.m == plan.sharers(weights);
  cycles += 2 * target_.memory_latency + target_.launch_cycles(plan.blocks());
  if (plan.cores.k > 1) cycles += combine_overhead(plan.cores.k, target_);
  return ranked_cost(cycles * (reads_once ? 1 : reread_handicap), transfers);
}

}  // namespace xsim
