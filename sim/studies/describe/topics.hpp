#pragma once

#include <iosfwd>

#include "sim/machine/component/component_type.hpp"
#include "sim/report/report.hpp"

namespace xsim {

/// Something that has keys: a component type, an op, or a section of a file.
struct Topic {
  std::string name;
  std::string group;
  std::string summary;
  std::vector<Parameter> parameters;
  /// Counters and ratios: each one's name and meaning.
  std::vector<std::pair<std::string, std::string>> counters{};
};

std::vector<Topic> all_topics();

void write_topic(const Topic& topic, Format format, std::ostream& out);
void write_topic_list(Format format, std::ostream& out);
/// The Markdown of docs/reference.md.
void write_reference(std::ostream& out);

}  // namespace xsim
