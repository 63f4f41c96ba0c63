#include <deque>

#include "components/common/module.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// Sleepers that wake each other at a few cycles' notice, so that most wake-ups tie, and many
/// replace a later one.
struct Game {
  static constexpr Count players = 40;
  static constexpr Count turns = 20'000;

  void play(Count player, Cycles cycle) {
    order.emplace_back(player, cycle);
    if (std::ssize(order) >= turns) return;
    for (const Count salt : {0, 1}) {
      const std::uint64_t dice = scramble(2 * std::ssize(order) + salt);
      wake(static_cast<Count>(dice % players), cycle + static_cast<Count>(dice / players % 9));
    }
  }

  std::function<void(Count player, Cycles cycle)> wake;
  std::vector<std::pair<Count, Cycles>> order;
};

class ModulePlayer : public Module {
 public:
  ModulePlayer(sc_core::sc_module_name name, SystemcContext& context, Game& game, Count number)
      : Module(name, {.context = &context, .label = {}, .clock = {}}, 0),
        game_(&game),
        number_(number) {}
  using Module::wake_at;

  bool saw_kernel_lag = false;

 private:
  void step(Cycles cycle) override {
    saw_kernel_lag |= sc_core::sc_time_stamp() != to_sc_time(time());
    game_->play(number_, cycle);
  }

  Game* game_;
  Count number_;
};

class EventPlayer : public sc_core::sc_module {
 public:
  EventPlayer(sc_core::sc_module_name name, SystemcContext& /*context*/, Game& game, Count number)
      : sc_core::sc_module(name), game_(&game), number_(number) {
    SC_METHOD(step);
    sensitive << event_;
    dont_initialize();
  }
  void wake_at(Cycles cycle) {
    if (cycle >= due_) return;
    due_ = cycle;
    event_.notify(to_sc_time(Clock().edge(cycle)) - sc_core::sc_time_stamp());
  }

  bool saw_kernel_lag = false;

 private:
  SC_HAS_PROCESS(EventPlayer);
  void step() { game_->play(number_, std::exchange(due_, never)); }

  Game* game_;
  Count number_;
  sc_core::sc_event event_;
  Cycles due_ = never;
};

/// The order of the wake-ups, and whether the kernel's time ever lagged.
template <class Player>
auto played(bool keeps_in_step) {
  SystemcContext context;
  if (keeps_in_step) context.keep_in_step();
  Game game;
  std::deque<Player> players;
  for (Count i = 0; i < Game::players; ++i)
    players.emplace_back(sc_core::sc_gen_unique_name("player"), context, game, i)
        .wake_at(1 + i % 3);
  game.wake = [&](Count player, Cycles cycle) { players[player].wake_at(cycle); };
  context.run();
  return std::pair{game.order, players.front().saw_kernel_lag};
}

}  // namespace

TEST_CASE("modules wake in the order in which SystemC would run an event for each") {
  const auto by_events = played<EventPlayer>(true).first;
  REQUIRE(std::ssize(by_events) >= Game::turns);
  for (const bool keeps_in_step : {false, true}) {
    const auto [order, has_lagged] = played<ModulePlayer>(keeps_in_step);
    CHECK((order == by_events));
    CHECK(has_lagged != keeps_in_step);
  }
}

}  // namespace xsim::test
