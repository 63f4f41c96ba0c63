// Small schedules, worked out by hand. A request is {arrival, input, output, prefix}.

#include "sim/serving/costs/simulated_steps.hpp"
#include "tests/serving/fixed_steps.hpp"

namespace xsim::test {
namespace {

using Steps = std::vector<std::string>;
using Times = std::vector<double>;

TEST_CASE("a prompt is cut to the budget that the decodes leave", "[serving]") {
  FixedSteps engine;
  engine.system.policy.max_step_tokens = 8;
  const serving::Summary summary = engine.run(requests({{0, 5, 4}, {0, 12, 2}, {2.5, 3, 1}}));
  CHECK(engine.steps == Steps{"5+0 3+0", "d5 7+3", "d6 2+10", "d7 d12 3+0"});
  CHECK(engine.first_tokens() == Times{1, 3, 4});
  CHECK(engine.last_tokens() == Times{4, 4, 4});
  CHECK(summary.ttft.mean() == Approx((1 + 3 + 1.5) / 3));
  CHECK(summary.ttft.quantile(0.75) == Approx(2.25));
  CHECK(summary.tpot.mean() == 1);
  CHECK(engine.log.joules == 8);
}

TEST_CASE("without mixed steps, prompts hold the decodes up", "[serving]") {
  FixedSteps engine;
  engine.system.policy = {.max_step_tokens = 8, .mixed_steps = false};
  const serving::Summary summary = engine.run(requests({{0, 5, 3}, {1.5, 12, 2}}));
  CHECK(engine.steps == Steps{"5+0", "d5", "8+0", "4+8", "d6 d12"});
  // The gaps are 1, 3 and 1.
  CHECK(summary.itl.mean() == Approx(5.0 / 3));
  CHECK(summary.itl.quantile(0.5) == 1);
  CHECK(summary.itl.quantile(1) == 3);
}

TEST_CASE("without chunks, a prompt waits for a step that holds it", "[serving]") {
  FixedSteps engine;
  engine.system.policy = {.max_step_tokens = 8, .chunked_prefill = false};
  engine.run(requests({{0, 5, 2}, {0, 4, 1}, {0, 20, 1}, {0, 1, 1}}));
  CHECK(engine.steps == Steps{"5+0", "d5 4+0", "20+0", "1+0"});
}

TEST_CASE("max_sequences holds requests back", "[serving]") {
  FixedSteps engine;
  engine.system.policy.max_sequences = 2;
  engine.run(requests({{0, 1, 2}, {0, 2, 3}, {0, 3, 1}}));
  CHECK(engine.steps == Steps{"1+0 2+0", "d1 d2", "d3 3+0"});
}

TEST_CASE("a full cache preempts the last request, which is computed again", "[serving]") {
  // Each request takes two of the four blocks, and a third for its ninth token.
  FixedSteps engine(4);
  const serving::Traffic traffic = requests({{0, 8, 3}, {0, 8, 3}});
  SECTION("whole") {
    engine.system.policy.prefix_cache = false;
    CHECK(engine.run(traffic).preemptions == 1);
    CHECK(engine.steps == Steps{"8+0 8+0", "d8", "d9", "9+0", "d9"});
    CHECK(engine.first_tokens() == Times{1, 1});
    CHECK(engine.last_tokens() == Times{3, 5});
  }
  SECTION("but for the block that nobody has taken") {
    engine.run(traffic);
    CHECK(engine.steps == Steps{"8+0 8+0", "d8", "d9", "5+4", "d9"});
  }
  SECTION("unless its output was reserved") {
    engine.system.policy.output_reserve = 1;
    CHECK(engine.run(traffic).preemptions == 0);
    CHECK(engine.steps == Steps{"8+0", "d8", "d9", "8+0", "d8", "d9"});
  }
}

TEST_CASE("a request that can never fit is rejected, and stalls nothing", "[serving]") {
  FixedSteps engine(4);
  // The last token is never cached, so the first just fits.
  serving::Traffic traffic = requests({{0, 15, 2}, {0, 15, 3}, {0, 4, 1}});
  traffic.clients = GENERATE(0, 1);
  const serving::Summary summary = engine.run(traffic);
  CHECK(summary.rejected == 1);
  CHECK(engine.log.sequences[1].is_rejected);
  CHECK(engine.steps == Steps{"15+0", "d15", "4+0"});
}

TEST_CASE("prompts share a common prefix, in the memory too", "[serving]") {
  // Alone, each takes three of the four blocks.
  FixedSteps engine(4, 16);
  const serving::Traffic traffic = requests({{0, 40, 1, 35}, {0, 40, 1, 35}, {5, 32, 1, 32}});
  CHECK(engine.run(traffic).reused_tokens == 32 + 16);
  CHECK(engine.steps == Steps{"40+0 8+32", "16+16"});
  engine.system.policy.prefix_cache = false;
  engine.run(traffic);
  CHECK(engine.steps == Steps{"40+0", "40+0", "32+0"});
}

TEST_CASE("the least recently used prefix goes first, from its end", "[serving]") {
  FixedSteps engine(7, 512);
  serving::Traffic traffic = requests({{0, 1025, 1, 1024, 0},
                                       {2, 1025, 1, 1024, 2},
                                       {4, 513, 1, 512, 4},
                                       {6, 1025, 1, 1024, 0},
                                       {8, 1025, 1, 1024, 2}});
  traffic.prefix_ids = {1, 2, 3, 4, 5};
  engine.run(traffic);
  // The third takes the unused block, and that of the first's last token.
  CHECK(engine.steps == Steps{"1025+0", "1025+0", "513+0", "1+1024", "1+1024"});
  // With one less, it takes the end of the first's prefix, which then takes that of the second's.
  engine.system.fleet.blocks = 6;
  engine.run(traffic);
  CHECK(engine.steps == Steps{"1025+0", "1025+0", "513+0", "513+512", "513+512"});
}

TEST_CASE("windows and states count in the blocks", "[serving]") {
  const serving::KvLayout hybrid{4, {{10, 0}, {30, 8}}, 200};
  CHECK(hybrid.block_bytes() == 160);
  CHECK(hybrid.bytes_for(5) == 200 + 8 * 40);
  CHECK(hybrid.bytes_for(100) == 200 + 1000 + 12 * 30);
  CHECK(hybrid.blocks_for(100) == 10);
  FixedSteps engine(2);
  engine.system.fleet.kv = {4, {}, 200};
  engine.run(requests({{0, 900, 2}, {0, 5, 1}, {0, 7, 1}}));
  CHECK(engine.steps == Steps{"900+0 5+0", "d900 7+0"});
}

TEST_CASE("the host prepares a step during the one before", "[serving]") {
  FixedSteps engine;
  engine.system.host = {.step_s = 0.25, .sequence_s = 0.125, .preparation_s = 0.5, .request_s = 2};
  const serving::Traffic one = requests({{0, 4, 3}});
  engine.run(one);
  CHECK(engine.last_tokens() == Times{2 + 3 * (0.5 + 1.375)});
  engine.system.policy.async_scheduling = true;
  engine.run(one);
  CHECK(engine.last_tokens() == Times{2 + 0.5 + 3 * 1.375});
  engine.system.host.preparation_s = 4;
  engine.run(one);
  CHECK(engine.last_tokens() == Times{2 + 3 * 4 + 1.375});
}

TEST_CASE("a request that comes after a step was planned waits for the next", "[serving]") {
  FixedSteps engine;
  engine.system.policy.async_scheduling = true;
  engine.run(requests({{0, 4, 3}, {0.5, 9, 1}}));
  CHECK(engine.steps == Steps{"4+0", "d4", "d5 9+0"});
}

TEST_CASE("a pipeline has a batch in each stage", "[serving]") {
  FixedSteps engine;
  engine.system.fleet.stages = 2;
  engine.system.fleet.fullest_stage = 0.5;
  engine.run(requests({{0, 1, 3}, {0, 2, 3}}));
  CHECK(engine.steps == Steps{"1+0 2+0", "d1", "d2", "d2", "d3"});
  CHECK(engine.last_tokens() == Times{3, 3.5});
}

TEST_CASE("the router takes the rank with the fewest requests, or each in turn", "[serving]") {
  FixedSteps engine;
  const serving::Traffic traffic = requests({{0, 1, 9}, {0, 2, 1}, {2, 3, 1}});
  SECTION("replicas") {
    engine.system.fleet.workers = 2;
    engine.run(traffic);
    CHECK(engine.log.sequences[2].worker == 1);
    engine.system.router = serving::Router::round_robin;
    engine.run(traffic);
    CHECK(engine.log.sequences[2].worker == 0);
  }
  SECTION("ranks that step together") {
    engine.system.fleet.ranks = 2;
    engine.run(traffic);
    engine.steps.resize(3);
    CHECK(engine.steps == Steps{"1+0 | 2+0", "d1 |", "d2 | 3+0"});
  }
}

TEST_CASE("caches travel from a prefill worker one at a time", "[serving]") {
  FixedSteps engine;
  engine.system.prefill = engine.system.fleet;
  engine.system.transfer = [](Count tokens) { return serving::Cost{real(tokens) / 16, 1}; };
  const serving::Traffic traffic = requests({{0, 4, 3}, {0, 8, 2}, {0, 2, 1}});
  engine.run(traffic);
  CHECK(engine.steps == Steps{"4+0 8+0 2+0", "d4", "d5 d8"});
  CHECK(engine.first_tokens() == Times{1.25, 1.75, 1});
  CHECK(engine.last_tokens() == Times{3.25, 3.25, 1});
  CHECK(engine.log.joules == 3 * 2 + 2);
  // The second cache waits for room.
  engine.system.fleet.blocks = 3;
  engine.run(traffic);
  CHECK(engine.first_tokens() == Times{1.25, 3.75, 1});
}

TEST_CASE("a step that checks a draft yields the acceptance length", "[serving]") {
  FixedSteps engine;
  engine.system.policy = {.draft_tokens = 3, .acceptance_length = 3};
  engine.run(requests({{0, 4, 8}}));
  CHECK(engine.steps == Steps{"4+0", "d4", "d7", "d10"});
  engine.lists_steps = false;
  engine.system.policy.acceptance_length = 2.3;
  CHECK(engine.run(requests({{0, 4, 50'000}})).tpot.mean() == Approx(1 / 2.3).epsilon(0.005));
}

TEST_CASE("a step is padded to the next graph", "[serving]") {
  const serving::GraphSizes graphs{8, 36};
  for (const auto& [tokens, padded] :
       {std::pair(1, 1), {3, 4}, {5, 8}, {9, 16}, {17, 24}, {33, 36}, {37, 37}})
    CHECK(graphs.padded(tokens) == padded);
}

}  // namespace
}  // namespace xsim::test
