#include <algorithm>
#include <iostream>
#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/json_schema.hpp"
#include "sim/cli/machine_description.hpp"
#include "sim/cli/topics.hpp"
#include "sim/input/bundled.hpp"

namespace xsim {
namespace {

struct DescribeFlags {
  std::string subject;
  bool is_reference = false;
  std::optional<FileKind> schema;
};

/// A bare word that is no machine may as well be a misspelt topic, so both are offered.
void refuse_unknown_word(const std::string& subject, const std::vector<Topic>& topics) {
  std::error_code ignored;
  if (subject == "-" || subject.find_first_of("./") != std::string::npos ||
      find_bundled(machine_shelf(), subject) || std::filesystem::exists(subject, ignored) ||
      std::filesystem::exists(subject + ".yaml", ignored))
    return;
  std::vector<std::string> choices = names_in(topics);
  std::ranges::copy(bundled_names(machine_shelf()), std::back_inserter(choices));
  throw InputError({}, unknown_name("type or machine", subject, choices));
}

void describe_command(const Arguments& arguments, const DescribeFlags& flags) {
  const std::vector<Topic> topics = all_topics();
  const auto topic = std::ranges::find(topics, lower(flags.subject), &Topic::name);
  if (!flags.subject.empty() && topic == topics.end()) {
    refuse_unknown_word(flags.subject, topics);
    return write_machine(machine_from(flags.subject, arguments), arguments.format, std::cout);
  }
  if (!arguments.assignments.empty())
    throw InputError({"--set"}, "this changes a machine; name one");
  if (flags.schema) return write_json_schema(*flags.schema, std::cout);
  if (flags.is_reference) return write_reference(std::cout);
  if (topic == topics.end()) return write_topic_list(arguments.format, std::cout);
  write_topic(*topic, arguments.format, std::cout);
}

const RegisteredCommand describe_entry(
    {200, "describe", "A component type's or an op's keys, or a machine's peaks", [](Flags& flags) {
       const auto own = std::make_shared<DescribeFlags>();
       flags.text("NAME", own->subject, "A type, an op or a machine; none lists them")
           .required(false)
           .set()
           .format();
       flags.flag("--reference", own->is_reference, "Print the whole reference page")
           .excludes("NAME")
           .excludes("--format");
       flags
           .choice(
               "--schema", {"config", "workload"},
               [own](std::size_t i) { own->schema = static_cast<FileKind>(i); },
               "Print the JSON Schema of such files, for editors")
           .excludes("NAME")
           .excludes("--format")
           .excludes("--reference");
       return [own](const Arguments& arguments) { describe_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
