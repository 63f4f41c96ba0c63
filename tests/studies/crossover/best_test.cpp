#include "sim/studies/crossover/search.hpp"
#include "sim/studies/crossover/sentence.hpp"
#include "tests/support/checks.hpp"

// The searches, on costs that are formulas.
namespace xsim::test {
namespace {

/// By a variant's name, the axis's value and the row of a map. A cost of 0 does not fit.
using Formula = std::function<double(const std::string& name, double x, double y)>;

struct Field {
  Field(const std::vector<std::string>& names, const Formula& cost, double error = 0)
      : trials({{"m"}, KeyScope::op, 1, 4096}, timer_of(cost)) {
    for (const std::string& name : names) {
      Variant variant{{.document = read_workload_file("linear")}, name};
      all.push_back({std::move(variant), name, error});
    }
  }

  Timer timer_of(const Formula& cost) {
    const auto cost_of = [cost](const TrialRequest& request) {
      const std::string& row = request.variant->part;
      return cost(request.variant->name, real(request.value), row.empty() ? 0 : std::stod(row));
    };
    return {[this, cost_of](const std::vector<TrialRequest>& requests) {
              std::vector<Trial> timed;
              for (const TrialRequest& request : requests) {
                const double own = cost_of(request);
                timed.push_back(
                    {.reason = "", .cost = own > 0 ? own : 1, .obstacle = own > 0 ? "" : no_room});
                ++runs;
              }
              return timed;
            },
            [cost_of](const TrialRequest& request) { return cost_of(request) > 0; }};
  }

  std::vector<Contender> all;
  Trials trials;
  Count runs = 0;
};

/// a is best up to 100, b up to 1,000, and c from there.
double three_lines(const std::string& name, double x, double /*y*/) {
  return name == "a" ? 100 + 4 * x : name == "b" ? 300 + 2 * x : 1300 + x;
}

TEST_CASE("the best ranges cover the axis, and meet where the costs cross") {
  Field field({"c", "a", "b"}, three_lines, 0.1);
  const std::vector<BestRange> best = find_best(field.all, field.trials);
  REQUIRE(names_in(best) == std::vector<std::string>{"a", "b", "c"});
  CHECK(best[0].from == 1);
  CHECK(best[1].from == best[0].to + 1);
  CHECK(best[2].to == 4096);
  CHECK(best[1].from == Approx(100).epsilon(0.06));
  CHECK(best[2].from == Approx(1000).epsilon(0.06));
  // 1.1 (100 + 4x) = 300 + 2x at 79, and 100 + 4x = 1.1 (300 + 2x) at 128.
  CHECK(!best[0].border);
  CHECK(best[1].border.value().first == Approx(79).margin(2));
  CHECK(best[1].border.value().second == Approx(128).margin(2));
  const std::vector<std::string> words =
      best_sentences({"", field.trials.axis(), {}, {}, {}, best});
  CHECK_THAT(words.at(0),
             Contains("By total time, a is best up to m=") && Contains(", and c from m="));
  CHECK_THAT(words.at(1), Contains("b overtakes a near m="));
}

TEST_CASE("a lead within the noise starts no range, and is reported as a tie") {
  Field field({"a", "b"}, [](const std::string& name, double x, double /*y*/) {
    return name == "a" ? 1 : 1.005 + 0.02 * std::sin(x);
  });
  const std::vector<BestRange> best = find_best(field.all, field.trials);
  REQUIRE(best.size() == 1);
  CHECK(best[0].name == "a");
  CHECK(best[0].ties_with == std::vector<std::string>{"b"});
}

double until_full(const std::string& name, double x, double /*y*/) {
  return name == "fast" ? (x <= 300 ? 1 : 0) : (x <= 400 ? 2 : 0);
}

TEST_CASE("a variant that does not fit is never best, to the very value") {
  Field field({"slow", "fast"}, until_full);
  const std::vector<BestRange> best = find_best(field.all, field.trials);
  REQUIRE(names_in(best) == std::vector<std::string>{"fast", "slow", ""});
  CHECK(best[0].to == 300);
  CHECK(best[1].to == 400);
  CHECK(!best[1].border);
}

TEST_CASE("a contest finds where each side stops fitting, and runs only what a verdict needs") {
  Field field({"slow", "fast"}, until_full);
  const std::vector<Contest> contests{{"", "", field.all[0].variant, field.all[1].variant}};
  Search search(contests, field.trials);
  search.run({min_tie});
  const Curve& curve = search.curves()[0];
  CHECK(curve.ranges(Verdict::wins) == std::vector<Curve::Range>{{1, 300}});
  CHECK(curve.ranges(Verdict::loses) == std::vector<Curve::Range>{{301, 400}});
  CHECK(curve.ranges(Verdict::neither) == std::vector<Curve::Range>{{401, 4096}});
  // Both sides at the 13 powers of two, and at 300.
  CHECK(field.runs == 28);
  CHECK_THAT(sentence_of({contests[0], "", "", {}, curve, {}}, field.trials.axis()),
             Contains("stops paying near m=300, beyond which it does not fit in memory"));
}

TEST_CASE("a map has the right winner at every point, and simulates mostly along its border") {
  const Formula cost = [](const std::string& name, double x, double y) {
    return name == "a" ? x * x : name == "b" ? 3 * y * y : 1e9;
  };
  Field field({"a", "b", "c"}, cost);
  const WinnerMap map = map_winners(field.all, {{"n"}, KeyScope::op, 1, 4096}, field.trials);
  REQUIRE(map.rows.size() == 13);
  REQUIRE(map.columns == map.rows);
  for (std::size_t row = 0; row < 13; ++row) {
    for (std::size_t column = 0; column < 13; ++column)
      CHECK(map.cells[row][column].winner == (column <= row ? 0 : 1));
    CHECK(map.cells[row][row].gain.value() == Approx(3));
  }
  CHECK(!map.cells[1][11].is_simulated);
  CHECK(field.runs < 3 * 13 * 13 / 2);
}

TEST_CASE("a map's tie at one corner does not spread, and a simulated point names its leader") {
  Field field({"a", "b"}, [](const std::string& name, double x, double y) {
    return name == "a" ? 1 : x == 1 && y == 1 ? 0.99 : 2;
  });
  const WinnerMap map = map_winners(field.all, {{"n"}, KeyScope::op, 1, 4096}, field.trials);
  CHECK(map.cells[0][0].winner == 1);
  CHECK(map.cells[0][0].ties_with == std::vector<std::size_t>{0});
  CHECK(map.cells[1][1].winner == 0);
  CHECK(map.cells[1][1].ties_with.empty());
}

TEST_CASE("the sampler's error widens a tie, whatever the machine's") {
  const auto verdict = [](double margin) {
    return TrialPair{{"", 1.1, 0, {}, margin}, {"", 1, 0, {}, margin}}.verdict(min_tie);
  };
  CHECK(verdict(0.07) == Verdict::wins);
  CHECK(verdict(0.08) == Verdict::ties);
}

}  // namespace
}  // namespace xsim::test
