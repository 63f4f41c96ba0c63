#pragma once

#include <any>
#include <functional>
#include <optional>

#include "sim/ir/graph/plan.hpp"
#include "sim/ir/graph/precision.hpp"
#include "sim/ir/graph/storage.hpp"
#include "sim/ir/graph/task_traits.hpp"
#include "sim/ir/graph/work.hpp"

namespace xsim {

struct Mapping;
struct ReferenceContext;
struct TaskContext;

/// A tensor that a task reads or writes.
struct TaskOperand {
  /// `gather` reads only some rows, and `update` writes only some.
  enum class Access { read, gather, write, update };

  std::string_view name;
  std::vector<Count> shape;
  Dtype dtype = Dtype::bf16;
  Access access = Access::read;
  /// Which of the op's dtypes the operand has.
  Content content = Content::activations;

  [[nodiscard]] bool is_written() const {
    return access == Access::write || access == Access::update;
  }
  [[nodiscard]] Count values() const;
  [[nodiscard]] Count bytes() const {
    return tile_bytes(dtype, values() / shape.back(), shape.back());
  }
  /// Its bytes if all of it is read, written, or both in an update.
  [[nodiscard]] Work traffic() const {
    return {.read_bytes = access == Access::write ? 0 : bytes(),
            .write_bytes = is_written() ? bytes() : 0};
  }
};

/// The sizes of one kind of task, such as a MatmulTask. Its folder in sim/ops declares functions
/// beside it, which are found by argument-dependent lookup: the three below, and
///
///     Mapping map_task(const Kind&, const TaskContext&);
///     void compute_reference(const Kind&, const ReferenceContext&);  // optional, for `verify`
///     void skip_to_middle_step(Kind&);  // optional, if its sizes grow from step to step
///     TaskTraits traits_of(const Kind&, const Precision&);  // optional
template <class Kind>
concept TaskKind = requires(const Kind& task, const Precision& precision) {
  { operands_of(task, precision) } -> std::same_as<std::vector<TaskOperand>>;
  { work_of(task, precision, Count{}) } -> std::same_as<Work>;
  { signature_of(task) } -> std::same_as<std::string>;
};

/// A value of any TaskKind.
class TaskShape {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it stands for any kind, as a variant would.
  template <class Kind>
  requires(!std::same_as<Kind, TaskShape>) && TaskKind<Kind> TaskShape(const Kind& task)
      : task_(task),
  functions_(&functions_of<Kind>) {}
  // NOLINTEND(google-explicit-constructor)

  /// Null if it is of another kind.
  template <class Kind>
  [[nodiscard]] Kind* as() {
    return std::any_cast<Kind>(&task_);
  }
  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::any_cast<Kind>(&task_);
  }

  [[nodiscard]] std::vector<TaskOperand> operands(const Precision& precision) const {
    return functions_->operands(task_, precision);
  }
  [[nodiscard]] Work work(const Precision& precision, Count step) const {
    return functions_->work(task_, precision, step);
  }
  [[nodiscard]] std::string signature() const { return functions_->signature(task_); }
  void map(const TaskContext& context, Mapping& mapping) const {
    functions_->map(task_, context, mapping);
  }
  [[nodiscard]] bool has_reference() const { return functions_->has_reference; }
  void reference(const ReferenceContext& context) const { functions_->reference(task_, context); }
  void skip_to_middle() { functions_->skip_to_middle(task_); }
  [[nodiscard]] TaskTraits traits(const Precision& precision) const {
    return functions_->traits(task_, precision);
  }

 private:
  struct Functions {
    std::vector<TaskOperand> (*operands)(const std::any&, const Precision&);
    Work (*work)(const std::any&, const Precision&, Count);
    std::string (*signature)(const std::any&);
    void (*map)(const std::any&, const TaskContext&, Mapping&);
    bool has_reference;
    void (*reference)(const std::any&, const ReferenceContext&);
    void (*skip_to_middle)(std::any&);
    TaskTraits (*traits)(const std::any&, const Precision&);
  };

  template <class Kind>
  static constexpr bool computes_reference = requires(const Kind& task,
                                                      const ReferenceContext& context) {
    compute_reference(task, context);
  };
  template <class Kind>
  static constexpr bool grows = requires(Kind& task) {
    skip_to_middle_step(task);
  };
  template <class Kind>
  static constexpr bool declares_traits = requires(const Kind& task, const Precision& precision) {
    traits_of(task, precision);
  };

  template <class Kind>
  static constexpr Functions functions_of{
      [](const std::any& task, const Precision& precision) {
        return operands_of(std::any_cast<const Kind&>(task), precision);
      },
      [](const std::any& task, const Precision& precision, Count step) {
        return work_of(std::any_cast<const Kind&>(task), precision, step);
      },
      [](const std::any& task) { return signature_of(std::any_cast<const Kind&>(task)); },
      [](const std::any& task, const TaskContext& context, Mapping& mapping) {
        mapping = map_task(std::any_cast<const Kind&>(task), context);
      },
      computes_reference<Kind>,
      []([[maybe_unused]] const std::any& task, [[maybe_unused]] const ReferenceContext& context) {
        if constexpr (computes_reference<Kind>)
          compute_reference(std::any_cast<const Kind&>(task), context);
      },
      []([[maybe_unused]] std::any& task) {
        if constexpr (grows<Kind>) skip_to_middle_step(std::any_cast<Kind&>(task));
      },
      []([[maybe_unused]] const std::any& task, [[maybe_unused]] const Precision& precision) {
        if constexpr (declares_traits<Kind>)
          return traits_of(std::any_cast<const Kind&>(task), precision);
        return TaskTraits{};
      }};

  std::any task_;
  const Functions* functions_;
};

/// The part of an op that has one tiling: one kernel, or a few that serve one.
struct Task {
  /// One of the shape's sizes that the sharding pass has to set.
  struct SplitSize {
    Size size;
    std::function<void(TaskShape&, Count)> set;
  };

  TaskShape shape;
  /// One for each of the shape's operands.
  std::vector<TensorRef> tensors;
  /// The choices that the user has made.
  Tiling pins{};
  /// Set by the tiling pass. Without one, the mapper takes the best estimate.
  std::optional<Plan> plan{};
  std::vector<SplitSize> split_sizes{};

  /// Gives the shape a size that may have axes. `field` leads from a Kind to that size.
  template <class Kind, class Field>
  Task& with(Field field, const Size& size) {
    const auto set = [field](TaskShape& of, Count value) {
      std::invoke(field, *of.as<Kind>()) = value;
    };
    set(shape, size.whole());
    if (!size.terms().empty()) split_sizes.push_back({size, set});
    return *this;
  }
  template <class Kind>
  Task& with(Count Kind::*field, const Size& size) {
    return with<Kind, Count Kind::*>(field, size);
  }
};

}  // namespace xsim
