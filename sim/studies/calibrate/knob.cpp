#include "sim/studies/calibrate/knob.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {

std::pair<double, Knob::Unit> Knob::read(const std::string& text) {
  const std::string name = lower(trim(text));
  if (name.ends_with("hz")) return {parse_clock(text).hertz() / 1e6, Unit::megahertz};
  if (name.ends_with('b') || name.find("bit") != std::string::npos ||
      name.find("byte") != std::string::npos)
    return {real(parse_bytes(text)), Unit::bytes};
  if (name.find_first_not_of("0123456789._e+-") == std::string::npos)
    return {parse_number(text), Unit::plain};
  const Delay delay = parse_delay(text);
  if (name.find('c') != std::string::npos) return {real(delay.cycles), Unit::cycles};
  return {real(delay.femtoseconds) / 1e9, Unit::microseconds};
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
  is_whole_ = unit_ != Unit::microseconds && unit_ != Unit::megahertz;
}

void Knob::allow_fractions() { is_whole_ = is_whole_ && unit_ != Unit::plain; }

bool Knob::is_rate() const {
  return low_ > 0 && unit_ != Unit::microseconds && unit_ != Unit::cycles &&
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
  constexpr std::array suffixes{"", " MHz", " us", " cycles", " B"};
  const double value = value_at(position);
  if (unit_ == Unit::microseconds && high_ < 1) return fmt::format("{:.12g} ns", value * 1e3);
  return fmt::format("{:.12g}{}", value, suffixes.at(static_cast<std::size_t>(unit_)));
}

std::optional<double> Knob::position_in(const Machine& machine) const {
  const Component* owner = key_.owner_in(machine);
  const double megahertz = (owner != nullptr ? owner->clock : machine.clock).hertz() / 1e6;
  try {
    const auto [value, unit] = read(text_in(machine));
    if (unit == unit_) return position_of(value);
    if (unit == Unit::cycles && unit_ == Unit::microseconds) return position_of(value / megahertz);
    if (unit == Unit::microseconds && unit_ == Unit::cycles) return position_of(value * megahertz);
    if (unit_ == Unit::megahertz) return position_of(1 / value);
    return std::nullopt;
  } catch (const ValueError&) {
    // The setting's text is the rule that derives it.
    return std::nullopt;
  }
}

std::optional<HostWork> Knob::host_work() const {
  for (std::size_t i = 0; i < host_work_names.size(); ++i) {
    if (unit_ == Unit::microseconds &&
        key() == fmt::format("stack.{}_overhead", host_work_names.at(i)))
      return static_cast<HostWork>(i);
  }
  return std::nullopt;
}

}  // namespace xsim
