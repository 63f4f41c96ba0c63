#include <fmt/core.h>

#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/shared_out.hpp"

namespace xsim {
namespace {

using enum MatmulOperand;

/// Two loads and a matmul.
constexpr Count commands_per_step = 3;

/// A block's share of one dimension, and the tile of it that a loop has reached.
struct Span {
  Expr start;
  /// From the share's start to the tile's.
  Expr offset;
  Expr extent;

  [[nodiscard]] Expr position() const { return start + offset; }
};

class MatmulKernel {
 public:
  MatmulKernel(Call& call, const MatmulTask& task, const SharedOutPlan& plan,
               const TaskContext& context)
      : task_(task),
        plan_(plan),
        precision_(context.op->precision),
        kernel_(call, "matmul", plan.blocks(), plan.sharers(input) * plan.sharers(weights)),
        input_(kernel_.tensor("input", context.tensors[0])),
        weights_(kernel_.tensor("weights", context.tensors[1])),
        result_(kernel_, task, plan.result(precision_), context) {
    if (!plan.path.on_lanes) {
      const ArrayShape& array = unit_on(*context.machine, plan.path).can.array;
      if (array.resumes_folds)
        stream_ = array.dataflow == Dataflow::output_stationary   ? &k_
                  : array.dataflow == Dataflow::weight_stationary ? &m_
                                                                  : &n_;
    }
    const auto [m, n, k] = plan.tile;
    shuffles_ = transposing_steps(context.machine->require(Role::vector_unit).can.vector);
    const Dtype dtype = precision_.activations;
    a_ = kernel_.buffer("A", dtype, 1, input_room(task, plan.tile, dtype), plan.slots(input));
    b_ = kernel_.buffer("B", precision_.weights, n, task.weight_width(k, precision_.weights),
                        plan.slots(weights));
    if (plan.converts_input(precision_))
      wide_a_ = kernel_.buffer("WideA", plan.path.dtype, 1, converted_room(task, plan.tile),
                               plan.buffering, true);
    if (plan.converts_weights(precision_))
      wide_b_ = kernel_.buffer("WideB", plan.path.dtype, n, k, plan.buffering, true);
    if (plan.tiles().k > 1) {
      sums_ = kernel_.buffer("Sums", Dtype::fp32, m, n, 1);
      kernel_.declared(sums_).in_accumulators =
          unit_on(*context.machine, plan.path).has_accumulators();
    }
    c_ = kernel_.buffer("C", plan.output_dtype(precision_), m, n, plan.output_slots());
    if (const std::optional<StreamSlot>& slot = context.op->slot; slot && slot->prefetches)
      deepen_prefetch(*context.machine, slot->room_bytes, call.kernel);
  }

  void write() {
    // The blocks of a cluster are neighbours, so the dimension that they differ in counts fastest.
    const MatmulShape& cores = plan_.cores;
    const Expr block = kernel_.block();
    const bool m_is_fastest = plan_.shared == weights;
    const Expr m_core = (m_is_fastest ? block : block / cores.n) % cores.m;
    if (task_.groups.empty()) m_.start = kernel_.let("m0", m_core * plan_.share.m);
    n_.start =
        kernel_.let("n0", (m_is_fastest ? block / cores.m : block) % cores.n * plan_.share.n);
    part_ = kernel_.let("part", block / (cores.m * cores.n) % cores.k);
    k_.start = kernel_.let("k0", part_ * plan_.share.k);
    depth_ = kernel_.let("depth", clipped(k_.start, plan_.share.k, task_.shape.k));
    const Expr first_batch =
        plan_.batch_cores == 1 ? Expr(0) : block / (cores.m * cores.n * cores.k);

    kernel_.loop("b", first_batch, task_.batch, plan_.batch_cores, [&](const Expr& batch) {
      batch_ = batch;
      first_row_ = task_.first_row_of(batch);
      if (!task_.groups.empty()) share_group(m_core);
      const auto each_m = [&](const auto& body) {
        if (!task_.groups.empty()) return each_tile_of_group(body);
        each_tile("m", m_, &MatmulShape::m, body);
      };
      const auto each_n = [&](const auto& body) { each_tile("n", n_, &MatmulShape::n, body); };
      if (plan_.kept == weights) {
        each_n([&] { each_m([&] { write_result_tile(); }); });
      } else {
        each_m([&] { each_n([&] { write_result_tile(); }); });
      }
    });
  }

 private:
  /// What a prefetch brings in lies in the slots of the weights. A matmul that waits for them gets
  /// more slots; another would only start later.
  void deepen_prefetch(const Machine& machine, Count room, Kernel& kernel) const {
    const double loading_s =
        real(row_bytes(precision_.weights, task_.shape.k)) / machine.peak_bandwidth();
    const double multiplying_s =
        2 * real(task_.shape.m) * real(task_.shape.k) / peak_flops_on(machine, plan_.path);
    if (plan_.kept == weights || loading_s < multiplying_s) return;
    // The command window reaches no further than this many steps.
    const Count useful =
        std::min(plan_.tiles().n * plan_.tiles().k, machine.command_window / commands_per_step);
    Buffer& buffer = kernel.buffers[b_.buffer];
    const Count spare =
        room - kernel.buffer_bytes(false) - kernel.buffer_bytes(true) + kernel.accumulator_bytes();
    buffer.slots =
        std::max(buffer.slots, std::min(useful, buffer.slots + spare / buffer.slot_bytes));
  }

  /// Every block runs the same number of iterations, even past the edge, to take part in the
  /// multicast loads.
  void each_tile(const std::string& name, Span& span, Count MatmulShape::*side,
                 const std::function<void()>& body) {
    const Count share = plan_.share.*side;
    const Count tile = plan_.tile.*side;
    kernel_.loop(name, 0, share, tile, [&](const Expr& offset) {
      span.offset = offset;
      const bool is_even = task_.shape.*side % share == 0;
      const Expr length = is_even ? Expr(share) : clipped(span.start, share, task_.shape.*side);
      const Expr extent =
          is_even && share % tile == 0 ? Expr(tile) : max(0, clipped(offset, tile, length));
      span.extent = kernel_.let(name + "_size", extent);
      body();
    });
  }

  /// The cores share each group's own rows evenly.
  void share_group(const Expr& core) {
    const Expr rows = kernel_.let("own_rows", task_.rows_of(batch_));
    first_row_ = kernel_.let("first_row", first_row_);
    group_share_ = kernel_.let("m_share", (rows + (plan_.cores.m - 1)) / plan_.cores.m);
    m_.start = kernel_.let("m0", core * group_share_);
    group_length_ = kernel_.let("m_length", min(group_share_, rows - m_.start));
  }

  void each_tile_of_group(const std::function<void()>& body) {
    kernel_.loop("m", 0, group_share_, plan_.tile.m, [&](const Expr& offset) {
      m_.offset = offset;
      m_.extent = kernel_.let("m_size", max(0, clipped(offset, plan_.tile.m, group_length_)));
      body();
    });
  }

  /// Loads an operand's tile unless it is kept from an earlier iteration, and returns where it is.
  Operand fetch(MatmulOperand which, const Region& region) {
    const bool is_input = which == input;
    const Span& own = is_input ? m_ : n_;
    Count MatmulShape::*const side = is_input ? &MatmulShape::m : &MatmulShape::n;
    Operand slot = is_input ? a_ : b_;
    Expr is_new = 1;
    if (plan_.kept == which) {
      const MatmulShape tiles = plan_.tiles();
      const Expr panel = batch_ / plan_.batch_cores * tiles.*side + own.offset / plan_.tile.*side;
      slot.slot =
          kernel_.let("slot", (panel * tiles.k + k_.offset / plan_.tile.k) % plan_.slots(which));
      is_new = equal((is_input ? n_ : m_).offset, 0);
    }
    kernel_.when(is_new, [&] {
      kernel_.load(slot, region, plan_.sharers(which) > 1);
      if (plan_.shared == both) kernel_.set(attribute::among, plan_.sharers(which));
    });
    return slot;
  }

  /// Overlapping windows are converted once, as the pixels that were loaded.
  Operand fetch_input(const Region& region) {
    Operand stored = fetch(input, region);
    if (!wide_a_) return stored;
    kernel_.vector(VectorFunction::convert, {*wide_a_, stored},
                   task_.window ? region.rows : m_.extent, task_.window ? region.cols : k_.extent);
    return *wide_a_;
  }

  Operand fetch_weights() {
    Operand stored =
        fetch(weights, weight_region(task_, weights_, precision_.weights, tile_along(n_)));
    if (!wide_b_) return stored;
    if (plan_.transposes) {
      transpose(kernel_, *wide_b_, stored, n_.extent, k_.extent, shuffles_);
    } else {
      kernel_.vector(VectorFunction::convert, {*wide_b_, stored}, n_.extent, k_.extent);
    }
    return *wide_b_;
  }

  [[nodiscard]] StreamTile tile_along(const Span& own) const {
    if (&own == &m_ && !task_.groups.empty())
      return {0, first_row_ + own.position(), k_.position(), own.extent, k_.extent};
    return {batch_, own.position(), k_.position(), own.extent, k_.extent};
  }

  void write_result_tile() {
    kernel_.loop("k", 0, depth_, plan_.tile.k, [&](const Expr& offset) {
      k_.offset = offset;
      const bool is_even = (depth_ % plan_.tile.k).is(0);
      k_.extent = kernel_.let("k_size",
                              is_even ? Expr(plan_.tile.k) : clipped(offset, plan_.tile.k, depth_));
      const InputTile loaded = input_tile(kernel_, task_, WindowLoad::cover, plan_.tile, input_,
                                          precision_.activations, tile_along(m_));
      const Operand a = fetch_input(loaded.region);
      const Operand b = fetch_weights();
      const auto multiply = [&](std::vector<Operand> operands, const Expr& accumulate) {
        kernel_.matmul(std::move(operands), m_.extent, n_.extent, k_.extent, accumulate,
                       !plan_.transposes, plan_.path.on_lanes);
        kernel_.read_through(loaded.view);
        if (stream_ != nullptr) kernel_.set(attribute::resumes, less(0, stream_->offset));
      };
      if (plan_.tiles().k == 1) return multiply({c_, a, b}, {});
      // The last step rounds the sums on their way out of the array.
      const Expr next = offset + plan_.tile.k;
      kernel_.when(less(next, depth_), [&] { multiply({sums_, a, b}, less(0, offset)); });
      kernel_.when(at_least(next, depth_), [&] { multiply({c_, a, b, sums_}, less(0, offset)); });
    });
    result_.store(c_, {batch_, part_ * task_.rows() + first_row_ + m_.position(), n_.position(),
                       m_.extent, n_.extent});
  }

  MatmulTask task_;
  SharedOutPlan plan_;
  Precision precision_;
  KernelBuilder kernel_;
  Expr input_, weights_;
  ResultTile result_;
  Operand a_, b_, sums_, c_;
  std::optional<Operand> wide_a_, wide_b_;
  Expr batch_, part_, depth_, first_row_;
  /// In a grouped matmul: each core's share of the group's rows, and how many this one has.
  Expr group_share_, group_length_;
  Span m_, n_, k_;
  Count shuffles_ = 1;
  /// The dimension that streams through an array which resumes its folds.
  const Span* stream_ = nullptr;
};

}  // namespace

Call write_shared_out_matmul(const MatmulTask& task, const SharedOutPlan& plan,
                             const TaskContext& context) {
  Call call;
  MatmulKernel(call, task, plan, context).write();
  return call;
}

}  // namespace xsim
