#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/search_flags.hpp"
#include "sim/cli/serving_flags.hpp"
#include "sim/studies/crossover/study.hpp"

namespace xsim {
namespace {

struct CrossoverFlags : SearchFlags {
  studies::CrossoverRequest request;
  std::vector<std::string> against;
  LoadFlags load;
  CacheFlags cache;
};

/// Of several ranges for one key, the last counts.
void read_axes(const std::vector<std::string>& texts, studies::CrossoverRequest& request) {
  for (const std::string& text : texts) {
    const Axis axis = parse_axis(text);
    std::optional<Axis>& own =
        !request.vary || request.vary->name == axis.name ? request.vary : request.vary_rows;
    if (own && own->name != axis.name) throw InputError(axis.where, "a map has only two axes");
    own = axis;
  }
}

void crossover_command(const Arguments& arguments, CrossoverFlags& flags) {
  studies::CrossoverRequest& request = flags.request;
  fill_request(arguments, request);
  flags.load.add_to(request.overrides);
  request.cache = flags.cache.options();
  read_axes(flags.vary, request);
  // Here --dtype is another name for --baseline.
  if (request.baseline.empty()) {
    request.baseline = arguments.dtype;
    request.overrides.precision.base.reset();
  }
  request.against = listed_words(flags.against);
  if (request.against.empty() && !flags.against.empty())
    throw InputError({"--against"}, "names no variant");
  if (!(flags.policy + flags.header).empty() &&
      (request.vary_rows || !Objective{request.metric}.is_time()))
    throw InputError({flags.policy.empty() ? "--header" : "--policy"},
                     "a policy has thresholds along one axis, for the shorter time");
  const auto study = [&] {
    studies::SearchResponse response = call_with_console(studies::crossover, request);
    if (!response.findings.objective.is_served) flags.cache.warn_if_given();
    return response;
  };
  flags.report(arguments, request, study, flags.load.words());
}

const RegisteredCommand crossover_entry(
    {30, "crossover", "Which precision, machine or layout is best, and where?", [](Flags& flags) {
       const auto own = std::make_shared<CrossoverFlags>();
       studies::CrossoverRequest& request = own->request;
       own->declare(
           flags, request,
           "A size, an llm., serving. or hardware key; default m=1..4096. Twice for a map");
       flags
           .text("--baseline", request.baseline,
                 "Default: fp32 against bare dtypes, and else the workload as it is", "VARIANT")
           .texts("--against", own->against,
                  "Such as w4a16, fp8+kv:fp8, on:h200, tp:2, spec:3@2.4 or KEY=VALUE; default: all "
                  "dtypes",
                  "VARIANT,...")
           .choice(
               "--metric", names_in(metrics),
               [&request](std::size_t i) { request.metric = static_cast<Metric>(i); },
               "What to compare; default time. The last two serve the model");
       own->load.declare(flags);
       own->cache.declare(flags);
       return [own](const Arguments& arguments) { crossover_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
