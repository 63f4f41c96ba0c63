#include "components/interconnect/calendar.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a calendar gives up its items in the order of an agenda") {
  const Count ranks = GENERATE(1, 3, 200);
  const Count farthest = GENERATE(4, 3000, 100'000);
  CAPTURE(ranks, farthest);
  Random random(ranks + farthest);
  std::vector<Count> items(20'000);
  Calendar<Count> calendar(ranks);
  Agenda<Count*> agenda;
  Cycles now = 0;
  const auto take_one = [&] {
    now = agenda.next_due();
    return calendar.next_due() == now && calendar.pop() == agenda.pop();
  };
  bool agree = true;
  for (Count& item : items) {
    const Cycles due = now + random.up_to(farthest) - 1;
    const Count rank = random.between(0, ranks - 1);
    calendar.add(due, &item, rank);
    agenda.add(due, &item, rank);
    while (agree && agenda.size() > 0 && random.between(0, 20) < 10) agree = take_one();
  }
  while (agree && agenda.size() > 0) agree = take_one();
  CHECK(agree);
  CHECK(calendar.next_due() == never);
}

}  // namespace
}  // namespace xsim::test
