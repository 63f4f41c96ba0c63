#include "sim/serving/requests/traffic.hpp"

#include <algorithm>
#include <utility>

namespace xsim::serving {

/// Von Neumann's method only compares, where a logarithm's last bit would depend on the C library.
double Draws::exponential() {
  for (Count whole = 0;; ++whole) {
    const double first = uniform();
    bool is_odd_run = true;
    double last = first;
    while (true) {
      const double next = uniform();
      if (next >= std::exchange(last, next)) break;
      is_odd_run = !is_odd_run;
    }
    if (is_odd_run) return real(whole) + first;
  }
}

Traffic draw_traffic(const SyntheticLoad& load) {
  // With streams of their own, a change of the rate keeps the lengths.
  Draws gaps(load.seed, 0);
  Draws lengths(load.seed, 1);
  const auto length = [&](Count nominal) {
    return lengths.between(std::max<Count>(1, rounded(load.length_ratio * real(nominal))), nominal);
  };
  Traffic traffic{.requests = std::vector<Request>(load.count), .clients = load.clients};
  double now_s = 0;
  for (Request& request : traffic.requests) {
    request.arrival_s = now_s;
    request.input_tokens = length(load.input_tokens);
    request.output_tokens = length(load.output_tokens);
    request.prefix_tokens = std::min(load.prefix_tokens, request.input_tokens);
    if (load.rate > 0) now_s += gaps.exponential() / load.rate;
  }
  return traffic;
}

}  // namespace xsim::serving
