// The parts of the sampler behind caches, each on its own.

#include "sim/chip/kernel_runner.hpp"
#include "sim/sampling/cache_history.hpp"
#include "sim/sampling/cache_warmer.hpp"
#include "sim/sampling/cost_model.hpp"
#include "sim/sampling/effort_budget.hpp"
#include "sim/sampling/loop_sampling.hpp"
#include "sim/sampling/loop_strata.hpp"
#include "sim/sampling/sampled_crossbar.hpp"
#include "sim/sampling/sensitivity.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// A kernel whose blocks each copy `tiles` tiles of 4 KiB, and launches of it.
class Copies {
 public:
  Copies(Count blocks, Count tiles)
      : trace_(trace_from(
            fmt::format("xsim-trace 1\nkernel k(tensor x, tensor y) grid={0}\nbuffer A int8 "
                        "bytes=4096 slots=2\n"
                        "for i = 0 to {1}\nload A cols=4096 address=x+(block*{1}+i)*4096\n"
                        "store A cols=4096 address=y+(block*{1}+i)*4096\nend\nend\nrun k x=0 y=0\n",
                        blocks, tiles))) {}

  [[nodiscard]] Launch between(Count from, Count to) const {
    return {trace_.kernels.data(), {from, to}, &trace_.source};
  }

 private:
  Trace trace_;
};

TEST_CASE("slices are sampled only behind a hashed crossbar with enough in flight") {
  const Machine a100 = machine("a100");
  const SliceSample sample(a100);
  CHECK(sample.weight() == 16);
  const Component& l2 = *a100.caches().front();
  CHECK(sample.kept_of(l2.count) == 5);
  CHECK(sample.number_of(32, l2.count) == 2);
  CHECK(sample.number_of(33, l2.count) == -1);
  CHECK(sample.finer().weight() == 8);
  for (const char* change : {"noc.address_hash=false", "noc.topology=mesh", "noc.multicast=true",
                             "noc.queue_depth=2", "shared.requests_in_flight=1"}) {
    INFO(change);
    CHECK(SliceSample(machine("a100", {change})).is_whole());
  }
  CHECK(SliceSample(machine("cpu")).is_whole());
}

TEST_CASE("behind a second crossbar, every level keeps the share of the sampled slices") {
  const Machine whole = machine("mi300x");
  const SliceSample sample(whole);
  CHECK(sample.weight() == 16);
  const Machine part = sampled_part(whole, sample);
  CHECK(part.cores.size() == whole.cores.size());
  CHECK(part.first_level().count == 8);
  for (const Component* cache : part.caches()) CHECK(cache->count == 8);
  CHECK(part.main_memory().count == 8);
  for (const char* change : {"fabric.address_hash=false", "fabric.topology=mesh", "fabric.dies=2",
                             "fabric.interleave=64KiB"}) {
    INFO(change);
    CHECK(SliceSample(machine("mi300x", {change})).is_whole());
  }
}

TEST_CASE("a profile finds a launch's commands and tensors from a few iterations") {
  const Copies copies(1000, 500);
  const Launch launch = copies.between(GiB, 8 * GiB);
  const Profile profile(launch);
  CHECK(profile.whole.transfers == Approx(1e6));
  CHECK(profile.whole.write_bytes == Approx(500'000.0 * 4096));
  CHECK(profile.has_like_blocks);
  REQUIRE(profile.regions.size() == 2);
  CHECK(profile.regions[1].start(launch) == 8 * GiB);
  CHECK(profile.regions[1].is_written);
  CHECK_FALSE(profile.regions[0].is_written);
  CHECK(profile.footprint == Approx(1e6 * 4096));

  const Trace triangle = trace_from(one_kernel(
      "grid=100", "buffer A int8 bytes=64\nfor i = 0 to block+1\nload A cols=64 address=0\nend"));
  const Profile uneven(Launch{triangle.kernels.data(), {}, &triangle.source});
  CHECK_FALSE(uneven.has_like_blocks);
  CHECK(uneven.footprint == 64);
}

TEST_CASE("a short last wave is at stake, and traffic if what is read again exceeds the caches") {
  const Machine a100 = machine("a100");
  const auto kernel = [](const std::string& attributes, Count span) {
    return trace_from(
        one_kernel(attributes, fmt::format("buffer A int8 bytes=4096\nfor i = 0 to {}\n"
                                           "load A cols=4096 address=i*4096\nend",
                                           span / 4096)));
  };
  const auto launch = [](const Trace& trace) {
    return Launch{trace.kernels.data(), {}, &trace.source};
  };
  // After two full waves of 432 blocks, 108 take one more block's time spread, and four crowded.
  CHECK(share_at_stake(a100, launch(kernel("grid=972 resident=4", MiB))) == Approx(3.0 / 9));
  CHECK_FALSE(has_sensitive_time(a100, launch(kernel("grid=864 resident=4", MiB))));
  const auto is_sensitive = [&](const std::string& grid, Count span) {
    return has_sensitive_traffic(a100, Profile(launch(kernel(grid, span))));
  };
  CHECK(is_sensitive("grid=4", 64 * MiB));
  CHECK_FALSE(is_sensitive("grid=4", 8 * MiB));
  CHECK_FALSE(is_sensitive("grid=1", 64 * MiB));
}

TEST_CASE("sampled loops keep about their share, and their weights add up to the whole") {
  const double wanted = GENERATE(0.3, 0.02, 0.002);
  const Copies copies(1000, 500);
  const Launch launch = copies.between(0, 8 * GiB);
  const Profile profile(launch);
  const LaunchSample sampling = sample_loops(launch, profile, wanted, 10, 32, false);
  const Launch kept = with_sampling(launch, sampling);
  double commands = 0;
  double weights = 0;
  Cursor cursor;
  Command command;
  for (Blocks blocks(1000, &sampling); !blocks.is_over(); blocks.advance()) {
    for (cursor.start(kept, blocks.block(), blocks.weight()); cursor.next(command); ++commands)
      weights += command.weight;
  }
  CHECK(weights == Approx(1e6));
  CHECK(commands == Approx(wanted * 1e6).epsilon(0.2));
  CHECK(kept_volume(launch, profile, sampling).transfers == Approx(commands).epsilon(0.1));
}

TEST_CASE("the strata of a loop over launches count each iteration once, and a trend exactly") {
  const bool warms_caches = GENERATE(false, true);
  const Count iterations = GENERATE(1, 2, 7, 64, 65, 127, 1000, 100'001);
  const std::optional<double> spread = GENERATE(std::optional<double>(), std::optional(0.5));
  CAPTURE(warms_caches, iterations, spread.has_value());
  const auto strata = LoopStrata(warms_caches).sample({.weight = 3}, iterations, spread);
  Count weights = 0;
  Count trend = 0;
  for (const LoopStrata::Stratum& stratum : strata) {
    weights += stratum.standing.weight;
    trend += stratum.size * stratum.iteration;
  }
  CHECK(weights == 3 * iterations);
  CHECK(trend == iterations * (iterations - 1) / 2);
  CHECK(strata.size() < 400);
}

TEST_CASE("a class has no cost while its first commands are under way") {
  CostModel costs(1);
  costs.issued(0);
  costs.issued(0);
  costs.retired(0);
  costs.measure(0, 10, 10);
  costs.close_window(4, {});
  CHECK_FALSE(costs.rate(0));
  costs.retired(0);
  costs.measure(0, 10, 50);
  costs.close_window(4, {});
  CHECK(costs.rate(0) == 3);
}

TEST_CASE("a skip is priced by the windows around it, most by those that load the memory alike") {
  const MemoryLoad hitting{0, 0, 0.1};
  const MemoryLoad missing{1, 0, 0.1};
  const auto priced = [&](const MemoryLoad& after, const MemoryLoad& skipped) {
    CostModel costs(1);
    costs.close_window(1, hitting);
    costs.measure(0, 100, 100);
    costs.close_window(1, hitting);
    costs.use(0, 1000);
    costs.close_skip(1000, skipped);
    costs.measure(0, 100, 300);
    costs.close_window(1, after);
    return costs.skipped_cycles();
  };
  CHECK(priced(hitting, hitting) == Approx(2000));
  CHECK(priced(missing, hitting) == Approx(1000).epsilon(0.01));
  CHECK(priced(missing, missing) == Approx(3000).epsilon(0.01));
}

TEST_CASE("where a kernel has phases, a window of another phase hardly prices a skip") {
  const auto priced = [](bool has_phases) {
    CostModel costs(2, has_phases);
    costs.close_window(1, {});
    costs.measure(0, 100, 100);
    costs.close_window(1, {});
    costs.use(0, 1000);
    costs.close_skip(1000, {});
    costs.measure(0, 100, 50);
    costs.measure(1, 100, 50);
    costs.close_window(1, {});
    return costs.skipped_cycles();
  };
  CHECK(priced(false) == Approx(750));
  CHECK(priced(true) == Approx(1000).epsilon(0.01));
}

TEST_CASE("a launch's state tells whether its tensors are still in the cache") {
  const Copies copies(100, 10);
  const auto launch = [&](Count i) { return copies.between(i * GiB, i * GiB + 512 * MiB); };
  const Profile profile(launch(0));
  const auto state_after = [&](Count others) {
    CacheHistory history(machine("a100"));
    for (Count i = 0; i <= others; ++i) CHECK(history.add(launch(i), profile) == 8'192'000);
    return history.state_for(launch(0), profile);
  };
  CHECK(state_after(0).key != state_after(20).key);
  CHECK(state_after(20).key == state_after(30).key);
  CHECK_FALSE(state_after(0).is_borderline);
}

TEST_CASE("a launch evicts dirty lines once earlier ones have filled the caches with some") {
  const Copies copies(100, 10);
  const auto launch = [&](Count i) { return copies.between(2 * i * GiB, (2 * i + 1) * GiB); };
  const Profile profile(launch(0));
  CacheHistory history(machine("a100"));
  // Each brings 8.2 MB into 42.
  for (Count i = 0; i < 8; ++i) {
    CHECK(history.state_for(launch(i), profile).evicts_dirty == (i > 5));
    history.add(launch(i), profile);
  }
}

TEST_CASE("a launch knows which of its tensors the caches still hold") {
  const Copies copies(100, 10);
  const Profile profile(copies.between(0, GiB));
  CacheHistory history(machine("a100"));
  history.add(copies.between(0, GiB), profile);
  CHECK(history.held_regions(copies.between(GiB, 2 * GiB), profile) == 0b01);
  CHECK(history.held_regions(copies.between(2 * GiB, 0), profile) == 0b10);
  const Copies more(1000, 500);
  CHECK(history.held_regions(more.between(0, 8 * GiB), Profile(more.between(0, 8 * GiB))) == 0);
  for (Count i = 3; i < 9; ++i) history.add(copies.between(i * GiB, i * GiB + 512 * MiB), profile);
  CHECK(history.held_regions(copies.between(0, GiB), profile) == 0);
}

TEST_CASE("many launches share their further budgets, and each keeps one") {
  const Machine a100 = machine("a100");
  const EffortBudget budget(a100, SliceSample(a100), false);
  CHECK(budget.shared_by(1).max_for_detail() == budget.max_for_detail());
  CHECK(budget.shared_by(10).max_for_detail() < budget.max_for_detail());
  CHECK(budget.shared_by(1000).max_for_detail() == budget.for_detail());
}

Machine with_one_cache(const std::string& keys) {
  return machine(
      "{clock: 1 GHz, components: {core: {type: simd, next: l1}, l1: {type: cache, next: dram, " +
      keys + "}, dram: {extends: ddr4}}}");
}

TEST_CASE("filling a cache writes back what it held, less what the filling leaves dirty") {
  const Machine chip = with_one_cache("size: 1 MiB");
  const KernelRunner runner(chip, nullptr);
  CacheWarmer warmer(chip, runner.chip());
  const auto dirty = [&] {
    return real(runner.chip().dirty_bytes()[chip.caches().front() - chip.components.data()]);
  };
  CHECK(warmer.fill(MiB, 1, {}) == -real(MiB));
  const double written_back = warmer.fill(MiB, 0.25, {});
  CHECK(dirty() == Approx(0.25 * MiB).epsilon(0.1));
  CHECK(written_back == real(MiB) - dirty());
}

TEST_CASE("functional accesses count and leave in the caches what timed ones do") {
  const std::string keys =
      GENERATE("ways: 4", "ways: 32, sector: 16 B", "replacement: srrip",
               "replacement: fifo, write_allocate: false", "write_policy: write_through");
  INFO(keys);
  const Machine chip = with_one_cache("size: 16 KiB, " + keys);
  // The waits keep the timed accesses in order.
  const Trace trace = trace_from(one_kernel(
      "",
      "buffer A int8 bytes=256\nfor i = 0 to 500\nload A cols=256 address=random(i, 150)*256\n"
      "wait\nstore A cols=32 address=random(i+999, 1200)*32\nwait\nend"));
  const Launch launch{trace.kernels.data(), {}, &trace.source};
  const Component& l1 = *chip.caches().front();
  std::vector<Count> timed;
  std::vector<Count> dirty;
  {
    KernelRunner runner(chip, nullptr);
    timed = runner.run(launch).counters[&l1 - chip.components.data()];
    dirty = runner.chip().dirty_bytes();
  }
  const KernelRunner runner(chip, nullptr);
  CacheWarmer warmer(chip, runner.chip());
  std::vector<Count> counted(warmer.counters());
  Cursor cursor;
  Command command;
  for (cursor.start(launch, 0); cursor.next(command);) {
    warmer.forget_tiles();
    if (command.is_transfer()) warmer.pass(command, 0, counted);
  }
  for (std::size_t i = 0; i < timed.size(); ++i) {
    INFO(l1.type->counters[i].name);
    if (l1.type->counters[i].growth != Growth::traffic) CHECK(counted[i] == timed[i]);
  }
  CHECK(warmer.memory_flow(counted).reads > 0);
  CHECK(runner.chip().dirty_bytes() == dirty);
}

}  // namespace
}  // namespace xsim::test
