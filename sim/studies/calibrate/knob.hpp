#pragma once

#include "sim/ir/tile/trace.hpp"
#include "sim/studies/common/varied_key.hpp"

namespace xsim {

/// A free parameter. Its position runs from 0 to 1 between its bounds, evenly in what it adds to a
/// runtime: a delay itself, or the reciprocal of a rate.
class Knob {
 public:
  /// `bounds` is an entry of `free`. Throws InputError.
  explicit Knob(const Node& bounds);

  [[nodiscard]] const std::string& key() const { return key_.name; }
  [[nodiscard]] const Location& where() const { return key_.where; }
  [[nodiscard]] Override at(double position) const { return key_.set_to(text_at(position)); }
  /// The knob's value in `machine`, which must have the key.
  [[nodiscard]] const std::string& text_in(const Machine& machine) const {
    return key_.setting_in(machine)->text;
  }
  /// The value at `position`, formatted for a config.
  [[nodiscard]] std::string text_at(double position) const;
  /// The nearest position whose value can be written.
  [[nodiscard]] double snapped(double position) const;
  /// The position of the machine's value, which may lie outside the bounds; none if its config
  /// derives it.
  [[nodiscard]] std::optional<double> position_in(const Machine& machine) const;

  /// The host overhead that this knob sets, if it sets one as a time.
  [[nodiscard]] std::optional<HostWork> host_work() const;
  /// For a time: the distance between the bounds.
  [[nodiscard]] double range_us() const { return high_ - low_; }

  /// A plain number is taken for a count until this is called.
  void allow_fractions();

 private:
  /// A frequency is in MHz, and a time in microseconds.
  static std::pair<double, ValueKind> read(const std::string& text);
  [[nodiscard]] bool is_rate() const;
  [[nodiscard]] double value_at(double position) const;
  [[nodiscard]] double position_of(double value) const;

  VariedKey key_;
  ValueKind unit_ = ValueKind::plain;
  double low_ = 0;
  double high_ = 0;
  bool is_whole_ = false;
};

}  // namespace xsim
