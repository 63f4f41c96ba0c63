// The scheduler against queueing theory, with steps of constant cost.

#include "tests/serving/fixed_steps.hpp"

namespace xsim::test {
namespace {

serving::Traffic poisson(double rate, Count count, Count output = 1, Count seed = 0) {
  return serving::draw_traffic(
      {.rate = rate, .count = count, .output_tokens = output, .seed = seed});
}

TEST_CASE("one request at a time is an M/G/1 queue", "[serving]") {
  FixedSteps engine;
  engine.lists_steps = false;
  engine.system.policy.max_sequences = 1;
  const double load = GENERATE(0.3, 0.7);
  SECTION("of constant service") {
    const serving::Summary summary = engine.run(poisson(load, 60'000));
    CHECK(summary.latency.mean() - 1 == Approx(load / (2 * (1 - load))).epsilon(0.05));
    // Arrivals find it idle as often as it is.
    CHECK(summary.latency.quantile(1 - load - 0.01) == Approx(1));
    CHECK(summary.latency.quantile(1 - load + 0.01) > 1.001);
  }
  SECTION("of one to three steps") {
    const double rate = load / 2;
    const serving::Summary summary = engine.run(serving::draw_traffic(
        {.rate = rate, .count = 60'000, .output_tokens = 3, .length_ratio = 0}));
    // Pollaczek and Khinchine's formula; the mean square of the service is 14/3.
    CHECK(summary.latency.mean() - 2 == Approx(rate * 14 / 3 / (2 * (1 - load))).epsilon(0.05));
  }
}

TEST_CASE("with room for all, a request waits half a step", "[serving]") {
  FixedSteps engine;
  engine.lists_steps = false;
  const serving::Summary summary = engine.run(poisson(5, 20'000, 10));
  CHECK(summary.ttft.mean() == Approx(1.5).epsilon(0.01));
  CHECK(summary.ttft.quantile(0.9) == Approx(1.9).epsilon(0.01));
  CHECK(engine.log.usage.mean().running == Approx(5 * 10).epsilon(0.02));
}

TEST_CASE("clients beyond the batch only add to the latency", "[serving]") {
  FixedSteps engine;
  engine.system.policy.max_sequences = 4;
  const serving::Summary summary =
      engine.run(serving::draw_traffic({.clients = 12, .count = 400, .output_tokens = 5}));
  CHECK(summary.duration_s == 400.0 / 4 * 5);
  CHECK(summary.latency.quantile(0.5) == 12.0 / 4 * 5);
  CHECK_FALSE(summary.queue_growth);
}

TEST_CASE("a system is overloaded above its capacity, and not below", "[serving]") {
  FixedSteps engine;
  engine.lists_steps = false;
  engine.system.policy.max_sequences = 1;
  const Count seed = GENERATE(range(0, 5));
  CHECK_FALSE(engine.run(poisson(0.85, 1000, 1, seed)).queue_growth);
  CHECK(engine.run(poisson(1.5, 1000, 1, seed)).queue_growth.value_or(0) ==
        Approx(0.5).margin(0.2));
}

serving::Traffic mixed_traffic(Random& random) {
  serving::Traffic traffic{.clients = random.among<Count>({0, 0, 7})};
  const bool has_ids = random.between(0, 1) == 1;
  for (double now_s = 0; traffic.requests.size() < 150; now_s += real(random.between(0, 40)) / 8) {
    const Count input = random.up_to(3000);
    const Count prefix = random.between(0, input);
    traffic.requests.push_back(
        {now_s, input, random.up_to(300), prefix, traffic.prefix_ids.size()});
    const Count text = random.between(0, 3);
    for (Count block = 0; has_ids && block * 512 < prefix; ++block)
      traffic.prefix_ids.push_back(block == 0 ? text / 2 : 10 * block + text);
  }
  return traffic;
}

TEST_CASE("any system conserves tokens and blocks, and obeys Little's law", "[serving]") {
  Count preemptions = 0;
  Count reused = 0;
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const auto coin = [&] { return random.between(0, 1) == 1; };
    const auto block_tokens = random.among<Count>({1, 16, 64});
    FixedSteps engine(random.between(2000, 5000) / block_tokens, block_tokens);
    engine.lists_steps = false;
    serving::System& system = engine.system;
    system.policy = {random.up_to(40),
                     16 + random.up_to(2000),
                     coin(),
                     coin(),
                     random.among({0.0, 0.0, 0.3, 1.0}),
                     coin(),
                     coin()};
    if (seed % 5 == 0)
      std::tie(system.policy.draft_tokens, system.policy.acceptance_length) = std::pair(3, 2.5);
    if (seed % 7 == 0) system.fleet.kv = {block_tokens, {{3, 0}, {1, 100}}, 99};
    system.fleet.workers = random.between(1, 2);
    system.fleet.ranks = random.between(1, 2);
    system.fleet.stages = random.between(1, 2);
    system.fleet.fullest_stage = 1 / real(system.fleet.stages);
    if (seed % 4 == 0) system.prefill = system.fleet;
    system.transfer = [](Count) { return serving::Cost{}; };

    const serving::Summary summary = engine.run(mixed_traffic(random));
    CHECK(summary.completed > 100);
    CHECK(std::ranges::all_of(engine.log.sequences, [](const serving::Sequence& sequence) {
      return sequence.is_rejected ||
             (sequence.is_done() && sequence.cached == sequence.known() - 1 &&
              sequence.arrival_s <= sequence.scheduled_s &&
              sequence.scheduled_s < sequence.first_token_s);
    }));
    const Count ranks = system.fleet.workers * system.fleet.ranks * (system.prefill ? 2 : 1);
    CHECK(engine.log.usage.peak().blocks <= real(ranks * system.fleet.blocks));
    const Count recomputed =
        engine.log.prompt_tokens + summary.reused_tokens - summary.input_tokens;
    CHECK((summary.preemptions == 0 ? recomputed == 0 : recomputed > 0));
    if (system.policy.output_reserve == 1) CHECK(summary.preemptions == 0);
    if (system.policy.draft_tokens == 0) {
      Count gaps = 0;
      for (const auto& bin : engine.log.token_gaps.bins()) gaps += bin.count;
      CHECK(gaps == summary.output_tokens - summary.completed);
    }
    const serving::Usage mean = engine.log.usage.mean();
    CHECK(mean.waiting + mean.running ==
          Approx(real(summary.completed) / summary.duration_s * summary.latency.mean()));
    preemptions += summary.preemptions;
    reused += summary.reused_tokens;
  }
  CHECK(preemptions > 100);
  CHECK(reused > 10'000);
}

}  // namespace
}  // namespace xsim::test
