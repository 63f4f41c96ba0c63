#include "sim/ops/common/op_kinds.hpp"

#include <algorithm>

namespace xsim {
namespace {

std::vector<OpKind (*)()>& registered_ops() {
  static std::vector<OpKind (*)()> ops;
  return ops;
}

}  // namespace

TensorRef OpBuilder::allocate(const TaskOperand& operand) {
  return storages_->add({op_->name + '.' + std::string(operand.name),
                         {operand.shape.begin(), operand.shape.end()},
                         operand.dtype,
                         operand.content});
}

std::vector<TensorRef> OpBuilder::add(const TaskShape& shape,
                                      const std::map<std::size_t, TensorRef>& given) {
  std::vector<TensorRef> tensors;
  for (const TaskOperand& operand : shape.operands(op_->precision)) {
    const auto found = given.find(tensors.size());
    if (found == given.end()) {
      tensors.push_back(allocate(operand));
      continue;
    }
    // `verify` cannot see this mistake, since the reference reads the same wrong place.
    if (const Storage& storage = storages_->of(found->second);
        storage.dtype != operand.dtype || storage.bytes() < operand.bytes())
      throw std::logic_error(storage.name +
                             " is too small for, or of another dtype than, the operand " +
                             std::string(operand.name));
    tensors.push_back(found->second);
  }
  op_->tasks.push_back({shape, tensors});
  return tensors;
}

RegisteredOp::RegisteredOp(OpKind (*describe)()) { registered_ops().push_back(describe); }

const std::vector<OpKind>& op_kinds() {
  static const std::vector<OpKind> kinds = [] {
    std::vector<OpKind> all;
    for (const auto describe : registered_ops()) all.push_back(describe());
    std::ranges::sort(all, {}, &OpKind::name);
    return all;
  }();
  return kinds;
}

HarnessHooks harness_hooks_of(const Op& op) {
  if (!op.keys) return {};
  const auto kind = std::ranges::find(op_kinds(), op.kind, &OpKind::name);
  return kind != op_kinds().end() ? kind->harness : HarnessHooks{};
}

Accepts<std::optional<VectorFunction>> accepts_epilogue() {
  using enum VectorFunction;
  static constexpr std::array epilogues{bias, add, relu, silu, gelu};
  std::vector<std::string> names{"none"};
  for (const VectorFunction function : epilogues) names.emplace_back(info(function).name);
  const Accepts<std::size_t> word = accepts::word(names);
  return {word.description,
          [word](const Node& node) {
            const std::size_t index = word.read(node);
            return index == 0 ? std::nullopt : std::optional(epilogues.at(index - 1));
          },
          names};
}

Accepts<Sparsity> accepts_sparsity() {
  return {"N:M", [](const Node& node) { return parse_sparsity(node.value()); }};
}

Accepts<Count> dimension() { return accepts::count(1, Count{1} << 32); }

}  // namespace xsim
