#include "sim/studies/describe/study.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/studies/common/monitor.hpp"
#include "sim/studies/describe/machine_description.hpp"

namespace xsim::studies {
namespace {

/// A bare word that is no machine may as well be a misspelt topic, so both are offered.
void refuse_unknown_word(const std::string& subject, const std::vector<Topic>& topics) {
  std::error_code ignored;
  if (subject == "-" || is_inline_document(subject) ||
      subject.find_first_of("./") != std::string::npos ||
      find_bundled(machine_search_path(), subject) || std::filesystem::exists(subject, ignored) ||
      std::filesystem::exists(subject + ".yaml", ignored))
    return;
  std::vector<std::string> choices = names_in(topics);
  std::ranges::copy(bundled_names(machine_search_path()), std::back_inserter(choices));
  throw InputError({}, unknown_name("type or machine", subject, choices));
}

}  // namespace

DescribeResponse describe(const DescribeRequest& request, const Observer& observer) {
  Monitor monitor(observer);
  monitor.warn_of_unused_jobs(request.jobs, "nothing is simulated");
  const std::vector<Topic> topics = all_topics();
  const auto topic = std::ranges::find(topics, lower(request.subject), &Topic::name);
  if (!request.subject.empty() && topic == topics.end()) {
    refuse_unknown_word(request.subject, topics);
    require_machine_keys(request.overrides);
    return {monitor.response(), std::nullopt, load_machine(request.subject, request.overrides)};
  }
  if (!request.overrides.empty()) throw InputError({"--set"}, "this changes a machine; name one");
  return {monitor.response(), topic != topics.end() ? std::optional(*topic) : std::nullopt,
          std::nullopt};
}

void write_description(const DescribeResponse& response, Format format, std::ostream& out) {
  if (response.machine) return write_machine(*response.machine, format, out);
  if (response.topic) return write_topic(*response.topic, format, out);
  write_topic_list(format, out);
}

}  // namespace xsim::studies
