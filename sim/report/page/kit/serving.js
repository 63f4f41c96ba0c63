"use strict";
// The figures of a serving system, which several kinds of page show.

defineMetrics({
  chips: ["Chips", units.count, "Those of all workers together."],
  requests_per_s: ["Requests/s", units.plain,
    "Completed requests over the time from the first arrival to the last token."],
  output_tokens_per_s: ["Tokens/s", units.plain, "Output tokens over that same time."],
  output_tokens_per_s_per_chip: ["Tokens/s a chip", units.plain,
    "Output tokens a second, over the number of chips."],
  cost_per_million_tokens: ["Cost of a million", units.plain,
    "The chips' time at their chip_hour_price, for each million output tokens."],
  within_limits: ["Within limits", units.share,
    "The share of the requests that keep their limits of TTFT and TPOT."],
  ttft: ["TTFT", units.seconds, "From a request's arrival to its first token, queueing included."],
  tpot: ["TPOT", units.seconds, "A request's mean time for each token after its first."],
  itl: ["ITL", units.seconds,
    "The time between two deliveries of a request's tokens, over all such gaps."],
  latency: ["Latency", units.seconds, "From a request's arrival to its last token."],
});
