#pragma once

#include <string_view>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// A dimension of a model that tensor parallelism splits over chips, such as its heads.
struct ModelAxis {
  enum class Split {
    /// The chip count must divide the extent.
    evenly,
    /// As `evenly`, or the chip count is a multiple of the extent and chips hold copies.
    evenly_or_replicated,
    /// Each chip's share is padded to a multiple of `grain`.
    padded,
    /// Each chip holds the padded shares of all.
    gathered,
  };

  std::string_view name;
  Count extent = 1;
  Split split = Split::evenly;
  Count grain = 1;
  /// The chips split it in so many groups, as when each group has its own experts.
  Count groups = 1;
};

/// A constant plus multiples of axes. It keeps its axes until the sharding pass has split them.
class Size {
 public:
  struct Term {
    ModelAxis axis;
    Count factor = 1;
  };

  // NOLINTNEXTLINE(google-explicit-constructor): a number is a size.
  Size(Count constant = 0) : constant_(constant) {}
  explicit Size(const ModelAxis& axis) : terms_{{axis, 1}} {}

  [[nodiscard]] Count constant() const { return constant_; }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  /// The value with no axis split.
  [[nodiscard]] Count whole() const;

  friend Size operator+(Size left, const Size& right);
  friend Size operator*(Size size, Count factor);

 private:
  Count constant_ = 0;
  std::vector<Term> terms_;
};

}  // namespace xsim
