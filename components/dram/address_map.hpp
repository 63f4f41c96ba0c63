#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

enum class AddressField { column, channel, rank, bank_group, bank, row };
constexpr std::size_t address_fields = 6;

/// A value for each field of an address, or how many values each field has. Columns are bursts.
struct DramCoordinates {
  std::array<Count, address_fields> values{};

  Count& operator[](AddressField field) { return values[static_cast<std::size_t>(field)]; }
  Count operator[](AddressField field) const { return values[static_cast<std::size_t>(field)]; }
};

/// Spreads burst numbers over channels, banks and rows. Sizes need not be powers of two.
class AddressMap {
 public:
  AddressMap() = default;
  /// `order` names the fields from the least significant up. "column:4" takes four values of a
  /// field and leaves the rest for a later mention. Throws ValueError.
  AddressMap(const std::vector<std::string>& order, const DramCoordinates& sizes, bool hashed);

  /// What lies past the last field wraps around.
  [[nodiscard]] DramCoordinates locate(Count burst) const;
  /// How many bursts from this one on lie side by side in one row.
  [[nodiscard]] Count run_from(Count burst) const { return run_.value() - run_.remainder(burst); }

 private:
  struct Digit {
    AddressField field = AddressField::column;
    Divisor size;
    /// The product of the sizes of the same field's lower digits.
    Count weight = 1;
  };

  std::vector<Digit> digits_;
  DramCoordinates sizes_;
  Divisor run_;
  Divisor channels_, groups_, banks_;
  bool hashed_ = false;
};

}  // namespace xsim
