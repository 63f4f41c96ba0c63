#include "sim/studies/crossover/winner_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace xsim {
namespace {

/// Indices into an axis's values, with both ends.
using Span = std::pair<std::size_t, std::size_t>;

std::vector<Count> lattice_of(const Axis& axis, Count grain) {
  constexpr double max_steps = 16;
  const double octaves =
      std::log2(real(std::max<Count>(2, axis.to)) / real(std::max<Count>(1, axis.from)));
  return axis.spaced_values(std::exp2(std::max(-3.0, std::ceil(std::log2(octaves / max_steps)))),
                            grain);
}

std::vector<Span> halves_of(Span span) {
  const std::size_t middle = (span.first + span.second) / 2;
  if (middle == span.first) return {span};
  return {{span.first, middle}, {middle, span.second}};
}

std::vector<Span> coarse_spans(std::size_t values) {
  constexpr std::size_t stride = 4;
  std::vector<Span> spans{{0, std::min(stride, values - 1)}};
  while (spans.back().second + 1 < values)
    spans.emplace_back(spans.back().second, std::min(spans.back().second + stride, values - 1));
  return spans;
}

class MapSearch {
 public:
  MapSearch(std::span<const Contender> all, const Axis& row_axis, Trials& trials)
      : all_(all),
        trials_(trials),
        map_{row_axis,
             {},
             lattice_of(trials.axis(), common_grain(all, trials.axis())),
             lattice_of(row_axis, common_grain(all, row_axis)),
             {},
             {}} {
    for (const Contender& each : all) map_.names.push_back(each.name);
    map_.cells.assign(map_.rows.size(), std::vector<WinnerMap::Cell>(map_.columns.size()));
    for (const Count value : map_.rows) {
      for (Contender& each : by_row_.emplace_back(all.begin(), all.end())) {
        each.variant = each.variant.at(row_axis, value);
        each.variant.part = std::to_string(value);
      }
    }
  }

  WinnerMap run() && {
    std::vector<Rectangle> open;
    for (const Span& rows : coarse_spans(map_.rows.size())) {
      for (const Span& columns : coarse_spans(map_.columns.size()))
        open.push_back({rows, columns, everyone(all_)});
    }
    while (!open.empty()) {
      sample(open);
      for (const Rectangle& rectangle : std::exchange(open, {})) settle(rectangle, open);
    }
    for (const auto& [point, standings] : simulated_) fill_in(point, standings);
    list_obstacles();
    return std::move(map_);
  }

 private:
  /// A row and a column.
  using Point = std::pair<std::size_t, std::size_t>;
  struct Rectangle {
    Span rows;
    Span columns;
    std::vector<std::size_t> entrants;

    [[nodiscard]] std::array<Point, 4> corners() const {
      return {{{rows.first, columns.first},
               {rows.first, columns.second},
               {rows.second, columns.first},
               {rows.second, columns.second}}};
    }
  };

  void sample(const std::vector<Rectangle>& rectangles) {
    std::vector<TrialRequest> requests;
    for (const Rectangle& rectangle : rectangles) {
      for (const Point& point : rectangle.corners()) {
        for (const std::size_t each : rectangle.entrants) {
          entrants_[point].insert(each);
          requests.push_back({&by_row_[point.first][each].variant, map_.columns[point.second]});
        }
      }
    }
    trials_.run(requests);
    for (const auto& [point, entrants] : entrants_) {
      simulated_.insert_or_assign(
          point, Standings(by_row_[point.first], {entrants.begin(), entrants.end()}, trials_,
                           map_.columns[point.second]));
    }
  }

  /// Fills a rectangle with the winner of all its corners, or else adds its quarters to `open`.
  void settle(const Rectangle& rectangle, std::vector<Rectangle>& open) {
    struct Record {
      int near_the_lead = 0;
      double loss = 0;
    };
    std::map<std::size_t, Record> records;
    std::vector<const Standings*> corners;
    for (const Point& point : rectangle.corners()) {
      const Standings& standings = simulated_.at(point);
      for (const std::size_t each : standings.within(min_tie)) {
        ++records[each].near_the_lead;
        records[each].loss += standings.lead(standings.leader().value_or(each), each);
      }
      corners.push_back(&standings);
    }
    if (records.empty()) return;
    const auto [winner, record] = *std::ranges::min_element(records, {}, [](const auto& each) {
      return std::pair(-each.second.near_the_lead, each.second.loss);
    });
    const std::vector<Span> rows = halves_of(rectangle.rows);
    const std::vector<Span> columns = halves_of(rectangle.columns);
    if (record.near_the_lead == 4) return fill(rectangle, winner);
    if (rows.size() == 1 && columns.size() == 1) return;
    // A rectangle spans up to sixteenfold, so one that is well behind may still lead inside.
    const std::vector<std::size_t> entrants = entrants_between(corners, 0.5);
    for (const Span& own_rows : rows) {
      for (const Span& own_columns : columns) open.push_back({own_rows, own_columns, entrants});
    }
  }

  /// A point has the ties that all corners have.
  void fill(const Rectangle& rectangle, std::size_t winner) {
    std::vector<std::size_t> ties = everyone(all_);
    for (const Point& corner : rectangle.corners()) {
      const std::vector<std::size_t> own = simulated_.at(corner).tied_with(winner);
      std::erase_if(ties, [&](std::size_t each) { return std::ranges::count(own, each) == 0; });
    }
    const auto& [rows, columns, entrants] = rectangle;
    for (std::size_t row = rows.first; row <= rows.second; ++row) {
      for (std::size_t column = columns.first; column <= columns.second; ++column)
        map_.cells[row][column] = {winner, ties};
    }
  }

  void fill_in(const Point& point, const Standings& standings) {
    WinnerMap::Cell& cell = map_.cells[point.first][point.second];
    cell = {standings.leader(), {}, {}, true};
    if (!cell.winner) return;
    cell.ties_with = standings.tied_with(*cell.winner);
    for (const std::size_t other : standings.within(HUGE_VAL)) {
      if (other != *cell.winner)
        cell.gain =
            std::min(cell.gain.value_or(HUGE_VAL), std::exp(standings.lead(*cell.winner, other)));
    }
  }

  void list_obstacles() {
    std::set<std::pair<std::size_t, std::string>> said;
    std::string first_reason;
    bool any_ran = false;
    for (const auto& [point, entrants] : entrants_) {
      const Count value = map_.columns[point.second];
      for (const std::size_t each : entrants) {
        const Trial& trial = trials_.at(by_row_[point.first][each].variant, value);
        any_ran |= trial.reason.empty();
        if (first_reason.empty()) first_reason = trial.reason;
        if ((trial.reason.empty() && trial.fits()) || !said.emplace(each, trial.obstacle).second)
          continue;
        map_.obstacles.push_back(fmt::format(
            "{} {} in parts of the map, such as at {} and {}{}", all_[each].name,
            trial.fits() ? "cannot run" : trial.obstacle, trials_.axis().place(value),
            map_.row_axis.place(map_.rows[point.first]), trial.fits() ? ": " + trial.reason : "."));
      }
    }
    if (!any_ran) throw InputError({}, first_reason);
  }

  std::span<const Contender> all_;
  Trials& trials_;
  WinnerMap map_;
  /// The contenders with the second axis set.
  std::vector<std::vector<Contender>> by_row_;
  std::map<Point, std::set<std::size_t>> entrants_;
  std::map<Point, Standings> simulated_;
};

}  // namespace

WinnerMap map_winners(std::span<const Contender> all, const Axis& row_axis, Trials& trials) {
  return MapSearch(all, row_axis, trials).run();
}

}  // namespace xsim
