#include "sim/base/sparsity.hpp"

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {

Sparsity parse_sparsity(std::string_view text) {
  constexpr Count longest_block = 256;
  const std::vector<std::string> parts = split(text, ":");
  if (parts.size() != 2) throw ValueError(quote(text) + " is not a sparsity such as 2:4");
  const Sparsity sparsity{parse_count(parts[0]), parse_count(parts[1])};
  if (sparsity.kept < 1 || sparsity.kept > sparsity.block || sparsity.block > longest_block)
    throw ValueError(quote(text) + " must be N:M with N from 1 to M, and M at most 256");
  return sparsity;
}

}  // namespace xsim
