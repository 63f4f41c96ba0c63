#pragma once

#include "sim/studies/crossover/variant.hpp"

namespace xsim {

/// A variant as the user names it: parts joined by `+`, such as `w4a16+kv:fp8+tp:2`.
struct VariantWords {
  std::string name{};
  Location where{};
  /// A dtype, or a pair such as w4a16. A block format names only the weights.
  std::string dtype{};
  std::optional<Dtype> weights{};
  std::optional<Dtype> kv{};
  std::string machine{};
  std::vector<Override> keys{};

  [[nodiscard]] bool is_bare_dtype() const { return name == dtype; }
};

/// Throws InputError, also for more than 1,024 characters.
VariantWords parse_variant(const std::string& text, const std::string& flag);

/// Every precision that the machine has arithmetic or storage for.
std::vector<std::string> usual_precisions(const Machine& machine);

/// `usual` is the workload as the user gave it, on its machine. A variant keeps those parts of the
/// baseline that it does not name itself.
Variant variant_of(Variant usual, const VariantWords& baseline, const VariantWords& own = {});

}  // namespace xsim
