#include "sim/studies/calibrate/knob.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {

std::pair<double, ValueKind> Knob::read(const std::string& text) {
  const ValueKind kind = kind_of_value(text);
  if (kind == ValueKind::frequency) return {parse_clock(text).hertz() / 1e6, kind};
  if (kind == ValueKind::bytes) return {real(parse_bytes(text)), kind};
  if (kind == ValueKind::bandwidth) return {parse_bandwidth(text) / 1e9, kind};
  if (kind == ValueKind::plain) return {parse_number(text), kind};
  const Delay delay = parse_delay(text);
  return {kind == ValueKind::cycles ? real(delay.cycles) : real(delay.femtoseconds) / 1e9, kind};
}

Knob::Knob(const Node& bounds) : key_{bounds.key, bounds.where} {
  located(bounds.where, "free." + printable(bounds.key), [&] {
    const std::vector<std::string> ends = bounds.values();
    const auto [low, low_unit] = read(ends.at(0));
    std::tie(high_, unit_) = read(ends.at(1));
    low_ = low;
    if (low_ != 0 && low_unit != unit_) throw ValueError("its bounds are in different units");
    if (low_ >= high_) throw ValueError("its first bound must be below its second");
  });
  is_whole_ =
      unit_ != ValueKind::time && unit_ != ValueKind::frequency && unit_ != ValueKind::bandwidth;
}

void Knob::allow_fractions() { is_whole_ = is_whole_ && unit_ != ValueKind::plain; }

bool Knob::is_rate() const {
  return low_ > 0 && unit_ != ValueKind::time && unit_ != ValueKind::cycles &&
         !key().ends_with("_share");
}

double Knob::value_at(double position) const {
  const double value =
      is_rate() ? 1 / std::lerp(1 / low_, 1 / high_, position) : std::lerp(low_, high_, position);
  const double rounded = is_whole_ ? std::round(value) : parse_number(fmt::format("{:.3e}", value));
  return std::clamp(std::abs(rounded) < 1e-5 * (high_ - low_) ? 0 : rounded, low_, high_);
}

double Knob::position_of(double value) const {
  return is_rate() ? (1 / value - 1 / low_) / (1 / high_ - 1 / low_)
                   : (value - low_) / (high_ - low_);
}

double Knob::snapped(double position) const { return position_of(value_at(position)); }

std::string Knob::text_at(double position) const {
  constexpr std::array suffixes{"", " MHz", " us", " cycles", " B", " GB/s"};
  const double value = value_at(position);
  if (unit_ == ValueKind::time && high_ < 1) return fmt::format("{:.12g} ns", value * 1e3);
  return fmt::format("{:.12g}{}", value, suffixes.at(static_cast<std::size_t>(unit_)));
}

std::optional<double> Knob::position_in(const Machine& machine) const {
  const Component* owner = key_.owner_in(machine);
  const double megahertz = (owner != nullptr ? owner->clock : machine.clock).hertz() / 1e6;
  try {
    const auto [value, unit] = read(text_in(machine));
    if (unit == unit_) return position_of(value);
    if (unit == ValueKind::cycles && unit_ == ValueKind::time)
      return position_of(value / megahertz);
    if (unit == ValueKind::time && unit_ == ValueKind::cycles)
      return position_of(value * megahertz);
    if (unit_ == ValueKind::frequency) return position_of(1 / value);
    return std::nullopt;
  } catch (const ValueError&) {
    // The setting's text is the rule that derives it.
    return std::nullopt;
  }
}

std::optional<HostWork> Knob::host_work() const {
  for (std::size_t i = 0; i < host_work_names.size(); ++i) {
    if (unit_ == ValueKind::time &&
        key() == fmt::format("stack.{}_overhead", host_work_names.at(i)))
      return static_cast<HostWork>(i);
  }
  return std::nullopt;
}

}  // namespace xsim
