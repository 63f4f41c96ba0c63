// An Einsum is contracted pair by pair, from the left. The order of an operand's axes is free, as
// it is for a strided matmul.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/text.hpp"
#include "sim/frontend/import/onnx/decompositions.hpp"

namespace xsim::onnx_import {
namespace {

/// A letter, or a negative number for an axis under an ellipsis, counted from its end.
using Label = int;
using Labels = std::vector<Label>;

Labels labels_in(std::string_view term, Count hidden_axes) {
  Labels labels;
  for (bool had_ellipsis = false; !term.empty();) {
    const bool is_ellipsis = term.starts_with("...") && !std::exchange(had_ellipsis, true);
    if (!is_ellipsis && std::isalpha(static_cast<unsigned char>(term.front())) == 0)
      throw ValueError("its equation has " + quote(term) + " where a letter should be");
    for (Count back = is_ellipsis ? hidden_axes : 0; back > 0; --back)
      labels.push_back(static_cast<Label>(-back));
    if (!is_ellipsis) labels.push_back(term.front());
    term.remove_prefix(is_ellipsis ? 3 : 1);
  }
  return labels;
}

class Einsum {
 public:
  Einsum(const GraphNode& node, GraphBuilder& builder) : builder_(builder) {
    std::string equation = node.attribute("equation").text;
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    std::string_view rest = std::string_view(equation).substr(0, arrow);
    if (std::ranges::count(rest, ',') + 1 != std::ssize(node.inputs))
      throw ValueError("its equation " + quote(equation) + " needs a term for each input");
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const std::string_view term = rest.substr(0, rest.find(','));
      add_term(term, node.input(i));
      rest.remove_prefix(std::min(rest.size(), term.size() + 1));
    }
    if (arrow != std::string::npos) {
      const Label lowest = sizes_.empty() ? 0 : sizes_.begin()->first;
      output_ = labels_in(equation.substr(arrow + 2), -lowest);
    } else {
      for (const auto& [label, count] : uses_) {
        if (label < 0 || count == 1) output_.push_back(label);
      }
    }
    if (std::ranges::any_of(output_, [&](Label label) {
          return !sizes_.contains(label) || std::ranges::count(output_, label) > 1;
        }))
      throw ValueError("its equation's result repeats a letter, or has one that no input has");
  }

  const Tensor* result() {
    Term sum = terms_.front();
    for (std::size_t next = 1; next < terms_.size(); ++next)
      sum = contract(sum, terms_[next], needed_from(next + 1));
    const Tensor* tensor = summed(sum, needed_from(terms_.size())).tensor;
    Shape shape;
    for (const Label label : output_) shape.push_back(sizes_.at(label));
    // With one input and nothing to sum, it is a transposition, which costs the same in any order.
    if (terms_.size() == 1 && tensor->root() == sum.tensor->root() && order_ != output_ &&
        !shape.empty())
      tensor = builder_.apply("Transpose", {builder_.view(tensor, shape)});
    return builder_.view(tensor, shape);
  }

 private:
  /// Its labels leave out axes of size 1, which broadcast, and repeats, which take a diagonal.
  struct Term {
    const Tensor* tensor;
    std::set<Label> labels;
  };

  void add_term(std::string_view text, const Tensor& tensor) {
    const Count letters = std::ssize(labels_in(text, 0));
    order_ = labels_in(text, tensor.rank() - letters);
    if (std::ssize(order_) != tensor.rank())
      throw ValueError(
          fmt::format("the term {} is for an input of {} axes", quote(text), tensor.rank()));
    Term& term = terms_.emplace_back(Term{&tensor, {}});
    for (std::size_t axis = 0; axis < order_.size(); ++axis) {
      Count& size = sizes_.try_emplace(order_[axis], 1).first->second;
      size = broadcast({size}, {tensor.shape[axis]}).front();
      ++uses_[order_[axis]];
      if (tensor.shape[axis] != 1) term.labels.insert(order_[axis]);
    }
  }

  [[nodiscard]] std::set<Label> needed_from(std::size_t first) const {
    std::set<Label> needed(output_.begin(), output_.end());
    for (const Term& term : std::span(terms_).subspan(first))
      needed.insert(term.labels.begin(), term.labels.end());
    return needed;
  }

  /// The size of those of `labels` that `among` has, or does not have.
  [[nodiscard]] Count extent(const std::set<Label>& labels, const std::set<Label>& among,
                             bool are_there) const {
    Count size = 1;
    for (const Label label : labels)
      size = product(size, among.contains(label) == are_there ? sizes_.at(label) : 1);
    return size;
  }

  Term summed(Term term, const std::set<Label>& kept) {
    const Shape shape{extent(term.labels, kept, true), extent(term.labels, kept, false)};
    term.tensor = builder_.view(term.tensor, shape);
    // Weights with nothing to sum stay the same tensor, in the same format.
    if (shape[1] != 1)
      term.tensor = builder_.apply("ReduceSum", {term.tensor}, {{"axes", integers({1})}});
    std::erase_if(term.labels, [&](Label label) { return !kept.contains(label); });
    return term;
  }

  Term contract(Term left, Term right, const std::set<Label>& needed) {
    const auto with = [&](std::set<Label> labels) {
      labels.insert(needed.begin(), needed.end());
      return labels;
    };
    left = summed(left, with(right.labels));
    right = summed(right, with(left.labels));
    const Count m = extent(left.labels, right.labels, false);
    const Count n = extent(right.labels, left.labels, false);
    const Count k = extent(left.labels, needed, false);
    std::set<Label> shared = left.labels;
    std::erase_if(shared, [&](Label label) { return !right.labels.contains(label); });
    const Count batch = extent(shared, needed, true);
    Term result{
        builder_.apply(k == 1 ? "Mul" : "MatMul", {builder_.view(left.tensor, {batch, m, k}),
                                                   builder_.view(right.tensor, {batch, k, n})}),
        left.labels};
    result.labels.merge(right.labels);
    std::erase_if(result.labels, [&](Label label) { return !needed.contains(label); });
    return result;
  }

  GraphBuilder& builder_;
  std::vector<Term> terms_;
  std::map<Label, Count> sizes_, uses_;
  /// The labels of the result, and those of the last input as they are written.
  Labels output_, order_;
};

}  // namespace

std::optional<Tensors> decompose_einsum(const GraphNode& node, GraphBuilder& builder) {
  if (!node.is("Einsum")) return std::nullopt;
  return {{Einsum(node, builder).result()}};
}

}  // namespace xsim::onnx_import
