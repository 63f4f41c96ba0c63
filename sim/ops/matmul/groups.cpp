#include "sim/ops/matmul/groups.hpp"

#include <algorithm>

namespace xsim {
namespace {

/// Groups of about one size, and all their rows.
struct SizeClass {
  Count groups;
  Count rows;
};

/// Merges the two neighbours for which that adds the least squared error.
void merge_nearest(std::vector<SizeClass>& classes) {
  const auto error = [](const SizeClass& a, const SizeClass& b) {
    const double gap = real(a.rows) / real(a.groups) - real(b.rows) / real(b.groups);
    return gap * gap * real(a.groups) * real(b.groups) / real(a.groups + b.groups);
  };
  auto best = classes.begin();
  for (auto one = best; one + 1 != classes.end(); ++one) {
    if (error(one[0], one[1]) < error(best[0], best[1])) best = one;
  }
  *best = {best[0].groups + best[1].groups, best[0].rows + best[1].rows};
  classes.erase(best + 1);
}

}  // namespace

RowGroups RowGroups::of(std::vector<Count> rows) {
  std::ranges::sort(rows, std::greater());
  std::vector<SizeClass> classes;
  for (Count last = 0; const Count own : rows) {
    if (std::exchange(last, own) != own) classes.push_back({0, 0});
    classes.back() = {classes.back().groups + 1, classes.back().rows + own};
  }
  while (classes.size() > max_sizes) merge_nearest(classes);
  RowGroups result;
  for (const auto [groups, all] : classes) {
    const Count larger = all % groups;
    if (larger > 0) result.runs.push_back({larger, all / groups + 1});
    result.runs.push_back({groups - larger, all / groups});
  }
  return result;
}

Count RowGroups::count() const {
  Count sum = 0;
  for (const Run& run : runs) sum += run.groups;
  return sum;
}

Count RowGroups::tiles(Count height) const {
  Count sum = 0;
  for (const Run& run : runs)
    sum = checked_add(sum, product(run.groups, ceil_div(run.rows, height)));
  return sum;
}

Expr RowGroups::tiles_before(const Expr& group, Count height) const {
  Expr sum = group * ceil_div(runs.front().rows, height);
  for (Count first = 0, last = ceil_div(runs.front().rows, height); const Run& run : runs) {
    const Count tiles = ceil_div(run.rows, height);
    if (tiles != last) sum = sum - max(group - first, 0) * (last - tiles);
    last = tiles;
    first += run.groups;
  }
  return sum;
}

Expr RowGroups::group_of(const Expr& tile, Count height) const {
  Expr group = 0;
  Count first = 0;
  for (auto run = runs.begin(); run != runs.end();) {
    const Count tiles = ceil_div(run->rows, height);
    Count groups = 0;
    for (; run != runs.end() && ceil_div(run->rows, height) == tiles; ++run) groups += run->groups;
    group = group + min(max(tile - first, 0) / tiles, groups);
    first += groups * tiles;
  }
  return group;
}

Expr RowGroups::rows_of(const Expr& group) const {
  Expr rows = runs.front().rows;
  for (Count first = 0, last = runs.front().rows; const Run& run : runs) {
    if (run.rows != last) rows = rows - at_least(group, first) * (last - run.rows);
    last = run.rows;
    first += run.groups;
  }
  return rows;
}

}  // namespace xsim
