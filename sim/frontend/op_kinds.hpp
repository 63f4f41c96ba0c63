#pragma once

#include <functional>

#include "sim/base/parameters.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// What users may write as `op:`.
struct OpKind {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  /// Reads `keys` and gives `op`, whose name and precision are set, its tasks and their tensors.
  std::function<void(const Node& keys, Op& op, Allocator& memory)> build;
};

template <class Keys>
OpKind make_kind(std::string name, std::string summary, const Schema<Keys>& schema,
                 std::function<void(std::type_identity_t<Keys>, Op&, Allocator&)> build) {
  return {std::move(name), std::move(summary), schema.parameters(),
          [schema, build = std::move(build)](const Node& keys, Op& op, Allocator& memory) {
            build(schema.parse(keys, op.kind), op, memory);
          }};
}

const std::vector<OpKind>& op_kinds();

constexpr Count most_chips = 1024;

/// The range of every dimension.
Accepts<Count> dimension();
/// `none`, or what a matmul can apply to its product.
Accepts<std::optional<VectorFunction>> accepts_epilogue();
Accepts<Sparsity> accepts_sparsity();

/// Gives `op` a matmul with an input, weights, an output and an addend of its own.
void add_whole_matmul(const MatmulTask& task, Op& op, Allocator& memory);
/// Gives `op` a kernel that applies `function` to the rows of `output` in place.
void add_separate_epilogue(VectorFunction function, Tensor output, Count rows, Count cols, Op& op,
                           Allocator& memory);

}  // namespace xsim
