#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/packed.hpp"

namespace xsim {
namespace {

class PackedKernel {
 public:
  PackedKernel(Call& call, const MatmulTask& task, const PackedPlan& plan,
               const TaskContext& context)
      : task_(task),
        plan_(plan),
        library_(context.machine->stack.library),
        lanes_(context.machine->require(Role::vector_unit).can.vector.lanes),
        kernel_(call, "matmul", plan.threads),
        a_(make_side("A", "input", context.tensors[0], context.op->precision.activations,
                     plan.micro_m, plan.tile.m)),
        b_(make_side("B", "weights", context.tensors[1], context.op->precision.weights,
                     plan.micro_n, plan.tile.n)),
        workspace_(kernel_.tensor("workspace", context.workspace)),
        result_(kernel_, task, plan.result(), context),
        sums_(kernel_.buffer("Sums", Dtype::fp32, plan.micro_m, plan.micro_n,
                             2 * PackedPlan::slots)) {}

  void write() {
    const MatmulShape& shape = task_.shape;
    const MatmulShape& tile = plan_.tile;
    const Count sums_bytes = round_up(a_.panels * b_.panels * micro_bytes(), 4 * KiB);
    a_.packed_at = kernel_.let(
        "packed_a",
        workspace_ + kernel_.block() * (a_.block_bytes() + b_.block_bytes() + sums_bytes));
    b_.packed_at = kernel_.let("packed_b", a_.packed_at + a_.block_bytes());
    const Count across = ceil_div(shape.n, tile.n);
    kernel_.loop("tile", kernel_.block(), plan_.tiles(task_), plan_.threads,
                 [&](const Expr& index) {
                   const TileOwner owner = owner_of_tile(kernel_, task_, index, tile.m, across);
                   batch_ = owner.batch;
                   const Expr top = owner.index % owner.down * tile.m;
                   left_ = kernel_.let("left", owner.index / owner.down % across * tile.n);
                   a_.first_row = kernel_.let("a_row", owner.first_row + top);
                   b_.first_row = kernel_.let("b_row", batch_ * shape.n + left_);
                   a_.rows = kernel_.let("rows", owner.extent(task_, top, tile.m));
                   b_.rows = kernel_.let("cols", extent_at(left_, tile.n, shape.n));
                   kernel_.loop("k", 0, shape.k, tile.k, [&](const Expr& k) {
                     const Expr depth = kernel_.let("depth", extent_at(k, tile.k, shape.k));
                     pack(b_, k, depth);
                     pack(a_, k, depth);
                     kernel_.add(Verb::wait, 0, {}, {});
                     sweep(k, depth);
                     kernel_.add(Verb::wait, 0, {}, {});
                   });
                 });
  }

 private:
  /// One operand, whose packed block is a row of panels.
  struct Side {
    Expr tensor;
    Dtype dtype = Dtype::bf16;
    Count panel_rows = 1;
    Count panels = 1;
    Count panel_bytes = 0;
    Operand raw, packed;
    Expr packed_at{}, first_row{}, rows{};

    [[nodiscard]] Count block_bytes() const { return round_up(panels * panel_bytes, 4 * KiB); }
  };

  Side make_side(const std::string& name, const std::string& parameter, const Expr& tensor,
                 Dtype dtype, Count panel_rows, Count rows) {
    return {kernel_.tensor(parameter, tensor),
            dtype,
            panel_rows,
            ceil_div(rows, panel_rows),
            round_up(tile_bytes(plan_.path.dtype, panel_rows, plan_.tile.k), 64),
            kernel_.buffer("Raw" + name, dtype, panel_rows, plan_.tile.k, PackedPlan::slots),
            kernel_.buffer(name, plan_.path.dtype, panel_rows, plan_.tile.k, PackedPlan::slots)};
  }

  [[nodiscard]] Count micro_bytes() const {
    return tile_bytes(Dtype::fp32, plan_.micro_m, plan_.micro_n);
  }

  void pack(const Side& side, const Expr& k, const Expr& depth) {
    kernel_.loop("at", 0, side.rows, side.panel_rows, [&](const Expr& at) {
      const Expr rows = kernel_.let("count", clipped(at, side.panel_rows, side.rows));
      const Expr row = side.first_row + at;
      const InputTile loaded =
          &side == &a_ && task_.window
              ? input_tile(kernel_, task_, WindowLoad::gather, plan_.tile, side.tensor, side.dtype,
                           {batch_, row - batch_ * task_.shape.m, k, rows, depth})
              : InputTile{
                    StreamTile{0, row, k, rows, depth}.in(side.tensor, side.dtype, task_.shape.k)};
      kernel_.load(side.raw, loaded.region);
      kernel_.vector(VectorFunction::convert, {side.packed, side.raw}, rows, depth);
      kernel_.read_through(loaded.view);
      if (&side == &b_ && library_.pack_instructions > 0)
        kernel_.set(attribute::pad_rows,
                    rows * rounded(16 * (1 + library_.pack_instructions)) / 16);
      kernel_.store(side.packed,
                    {side.packed_at + at / side.panel_rows * side.panel_bytes, rows, depth});
    });
  }

  /// A panel of the weights stays in the first cache while the input's panels pass from the second.
  void sweep(const Expr& k, const Expr& depth) {
    const Expr down = kernel_.let("down", (a_.rows + (plan_.micro_m - 1)) / plan_.micro_m);
    kernel_.loop(
        "micro", 0, down * ((b_.rows + (plan_.micro_n - 1)) / plan_.micro_n), 1,
        [&](const Expr& micro) {
          const Expr i = kernel_.let("i", micro % down);
          const Expr j = kernel_.let("j", micro / down);
          const Expr rows = kernel_.let("m", clipped(i * plan_.micro_m, plan_.micro_m, a_.rows));
          const Expr cols = kernel_.let("n", clipped(j * plan_.micro_n, plan_.micro_n, b_.rows));
          const Region partial{b_.packed_at + b_.block_bytes() + micro * micro_bytes(), rows, cols};
          kernel_.load(b_.packed, {b_.packed_at + j * b_.panel_bytes, cols, depth});
          kernel_.load(a_.packed, {a_.packed_at + i * a_.panel_bytes, rows, depth});
          kernel_.when(less(0, k), [&] { kernel_.load(sums_, partial); });
          kernel_.matmul({sums_, a_.packed, b_.packed}, rows, cols, depth, less(0, k), false,
                         plan_.path.on_lanes);
          const Expr next = k + plan_.tile.k;
          kernel_.when(less(next, task_.shape.k), [&] { kernel_.store(sums_, partial); });
          kernel_.when(at_least(next, task_.shape.k), [&] {
            spend_instructions(kernel_, sums_, library_.result_instructions, plan_.micro_m,
                               plan_.micro_n);
            if (library_.row_instructions > 0)
              kernel_.when(equal(j, 0), [&] {
                spend_instructions(kernel_, sums_, library_.row_instructions, plan_.micro_m,
                                   lanes_);
              });
            result_.store(sums_, {batch_, a_.first_row + i * plan_.micro_m,
                                  left_ + j * plan_.micro_n, rows, cols});
          });
        });
  }

  MatmulTask task_;
  PackedPlan plan_;
  const KernelLibrary& library_;
  Count lanes_;
  KernelBuilder kernel_;
  Side a_, b_;
  Expr workspace_;
  ResultTile result_;
  Operand sums_;
  Expr batch_, left_;
};

}  // namespace

Call write_packed_matmul(const MatmulTask& task, const PackedPlan& plan,
                         const TaskContext& context) {
  Call call;
  PackedKernel(call, task, plan, context).write();
  return call;
}

}  // namespace xsim
