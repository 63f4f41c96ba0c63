#include "sim/serving/engine/run_log.hpp"

#include <algorithm>

namespace xsim::serving {

void TimeHistogram::add(double seconds, Count times) {
  if (times == 0) return;
  // A double's bits are its octave, and then its place in that.
  constexpr int fraction_bits = 52;
  constexpr int bin_bits = 10;
  const auto bits = std::bit_cast<std::uint64_t>(seconds);
  std::vector<Bin>& octave =
      octaves_.try_emplace(bits >> fraction_bits, 1 << bin_bits).first->second;
  Bin& bin = octave[(bits >> (fraction_bits - bin_bits)) % (1 << bin_bits)];
  bin.count += times;
  bin.sum_s += seconds * real(times);
}

std::vector<TimeHistogram::Bin> TimeHistogram::bins() const {
  std::vector<Bin> filled;
  for (const auto& octave : octaves_)
    std::ranges::copy_if(octave.second, std::back_inserter(filled), &Bin::count);
  return filled;
}

void UsageSeries::advance(double now_s, const Usage& usage) {
  constexpr std::size_t max_intervals = 512;
  peak_ = {std::max(peak_.waiting, usage.waiting), std::max(peak_.running, usage.running),
           std::max(peak_.blocks, usage.blocks)};
  while (true) {
    const double end_s = std::min(now_s, interval_s_ * real(std::ssize(sums_)));
    sums_.back().add(usage, end_s - now_s_);
    now_s_ = end_s;
    if (end_s == now_s) return;
    if (sums_.size() == max_intervals) {
      std::vector<Usage> merged(max_intervals / 2);
      for (std::size_t i = 0; i < max_intervals; ++i) merged[i / 2].add(sums_[i], 1);
      sums_ = std::move(merged);
      interval_s_ *= 2;
    }
    sums_.emplace_back();
  }
}

std::vector<Usage> UsageSeries::means() const {
  std::vector<Usage> means;
  for (const Usage& sum : sums_) {
    const double span_s = std::min(interval_s_, now_s_ - interval_s_ * real(std::ssize(means)));
    means.emplace_back().add(sum, share(1, span_s));
  }
  return means;
}

Usage UsageSeries::mean() const {
  Usage mean;
  for (const Usage& sum : sums_) mean.add(sum, share(1, now_s_));
  return mean;
}

}  // namespace xsim::serving
