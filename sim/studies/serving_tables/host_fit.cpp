#include "sim/studies/serving_tables/host_fit.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/studies/calibrate/minimise.hpp"

namespace xsim {

std::vector<HostKey> host_keys(const std::vector<FreeKey>& chosen) {
  std::vector<HostKey> all{{"stack.sampling_overhead", &Host::sampling_overhead, 0, 5e-3},
                           {"stack.sequence_overhead", &Host::sequence_overhead, 0, 200e-6},
                           {"stack.request_overhead", &Host::request_overhead, 0, 0.2}};
  if (chosen.empty()) return all;
  std::vector<HostKey> keys;
  for (const FreeKey& free : chosen) {
    const auto found = std::ranges::find(all, free.name, &HostKey::name);
    if (found == all.end())
      throw InputError(free.where,
                       fmt::format("a serving table fits only {}", fmt::join(names_in(all), ", ")));
    HostKey& key = keys.emplace_back(*found);
    if (free.values.size() != 2) continue;
    located(free.where, "", [&] {
      key.low_s = parse_seconds(free.values[0]);
      key.high_s = parse_seconds(free.values[1]);
      if (key.low_s >= key.high_s || key.high_s > 10)
        throw ValueError("the bounds must ascend, up to at most 10 s");
    });
  }
  return keys;
}

void apply_host_keys(const std::vector<HostKey>& keys, std::span<RowCase> cases) {
  for (RowCase& each : cases) {
    for (const HostKey& key : keys) {
      const bool is_the_rows =
          std::ranges::count(each.row->machine_changes, key.name, canonical_key) > 0;
      if (each.served && !is_the_rows)
        each.served->machine.stack.host.*key.field = {0, rounded(key.value_s * 1e15)};
    }
  }
}

/// Each pass finds how every prediction moves with each key, and minimises that linear model.
void fit_host(std::vector<HostKey>& keys, std::span<RowCase> cases, Count passes,
              CostLibrary& library) {
  // A schedule changes in jumps, so a slope needs a long step.
  constexpr double probe = 0.1;
  const auto predict = [&](const Point& point) {
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i].value_s = keys[i].low_s + point[i] * (keys[i].high_s - keys[i].low_s);
    apply_host_keys(keys, cases);
    return score_rows(cases, library);
  };
  // Near zero, the preparation of the next step may hide all of these.
  Point point(keys.size(), 0.2);
  for (Count pass = 0; pass < passes; ++pass) {
    const std::vector<Score> here = predict(point);
    std::vector<std::vector<Score>> moved;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      Point further = point;
      further[i] += probe;
      moved.push_back(predict(further));
    }
    const auto loss = [&](const Point& tried) {
      double sum = 0;
      for (std::size_t row = 0; row < here.size(); ++row) {
        if (!here[row].predicted) continue;
        const double start = *here[row].predicted;
        double value = start;
        for (std::size_t i = 0; i < keys.size(); ++i)
          value +=
              (moved[i][row].predicted.value_or(start) - start) * (tried[i] - point[i]) / probe;
        sum += robust_loss(std::max(value, start / 100), here[row].measure.value);
      }
      return sum;
    };
    point = minimise(loss, point, Point(keys.size(), 0), Point(keys.size(), 1));
  }
  // The values are those that a config will have: whole tenths of a microsecond.
  for (std::size_t i = 0; i < keys.size(); ++i)
    keys[i].value_s =
        real(rounded(1e7 * (keys[i].low_s + point[i] * (keys[i].high_s - keys[i].low_s)))) / 1e7;
  apply_host_keys(keys, cases);
}

}  // namespace xsim
