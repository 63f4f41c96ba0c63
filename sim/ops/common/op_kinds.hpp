#pragma once

#include <functional>
#include <map>

#include "sim/base/parameters.hpp"
#include "sim/base/sparsity.hpp"
#include "sim/ir/graph/op.hpp"
#include "sim/ir/tile/trace.hpp"
#include "sim/machine/component/vector_shape.hpp"
#include "sim/machine/stack.hpp"

namespace xsim {

/// Adds tasks to an op of a list, and allocates their tensors.
class OpBuilder {
 public:
  OpBuilder(Op& op, StorageList& storages) : op_(&op), storages_(&storages) {}

  [[nodiscard]] Op& op() const { return *op_; }
  [[nodiscard]] const Precision& precision() const { return op_->precision; }
  /// Returns the task's tensors. Each operand that is not `given`, by its index, gets a new
  /// storage.
  std::vector<TensorRef> add(const TaskShape& shape,
                             const std::map<std::size_t, TensorRef>& given = {});
  TensorRef allocate(const TaskOperand& operand);

 private:
  Op* op_;
  StorageList* storages_;
};

/// What a benchmark harness does around an op of a list. Either function may be null.
struct HarnessHooks {
  /// Adds the kernels that are timed with the op.
  void (*add_tasks)(const Harness&, OpBuilder&) = nullptr;
  /// The overheads of its call, beyond those of any op.
  std::vector<HostWork> (*host_work)(const Harness&, const Op&) = nullptr;
  /// The timing loop cycles through the stack's `weight_copies`.
  bool cycles_weights = false;
};

/// What users may write as `op:`.
struct OpKind {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  /// Reads the op's own keys, and adds its tasks.
  std::function<void(const Node& keys, OpBuilder& builder)> build;
  /// The strategies that the op accepts besides `auto`.
  std::vector<Strategy> strategies{};
  /// Without this, an op of a 4-bit `dtype` has 16-bit activations throughout.
  bool takes_block_input = false;
  HarnessHooks harness{};
};

template <class Keys>
OpKind make_kind(std::string name, std::string summary, const Schema<Keys>& schema,
                 std::function<void(std::type_identity_t<Keys>, OpBuilder&)> build,
                 std::vector<Strategy> strategies = {}, bool takes_block_input = false,
                 HarnessHooks harness = {}) {
  return {std::move(name),
          std::move(summary),
          schema.parameters(),
          [schema, build = std::move(build)](const Node& keys, OpBuilder& builder) {
            build(schema.parse(keys, builder.op().kind), builder);
          },
          std::move(strategies),
          takes_block_input,
          harness};
}

/// An object of this type at namespace scope adds an op. `describe` is called on first use.
struct RegisteredOp {
  explicit RegisteredOp(OpKind (*describe)());
};

/// All registered ops, sorted by name.
const std::vector<OpKind>& op_kinds();
/// Those of its kind for an op of a list, and none for a model's or a graph's.
HarnessHooks harness_hooks_of(const Op& op);

constexpr Count max_chips = 1024;

/// The range of every dimension.
Accepts<Count> dimension();
/// `none`, or what a matmul can apply to its product.
Accepts<std::optional<VectorFunction>> accepts_epilogue();
Accepts<Sparsity> accepts_sparsity();

}  // namespace xsim
