#include <iostream>
#include <memory>
#include <sstream>

#include "sim/cli/caller.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/studies/describe/json_schema.hpp"
#include "sim/studies/describe/study.hpp"

namespace xsim {
namespace {

struct DescribeFlags {
  studies::DescribeRequest request;
  bool is_reference = false;
  std::optional<FileKind> schema;
};

void describe_command(const Arguments& arguments, DescribeFlags& flags) {
  fill_request(arguments, flags.request);
  const studies::DescribeResponse response = call_with_console(studies::describe, flags.request);
  if (flags.schema) {
    std::ostringstream schema;
    write_json_schema(*flags.schema, schema);
    if (caller()) caller()->reply.json = schema.str();
    std::cout << schema.view();
    return;
  }
  if (flags.is_reference) return write_reference(std::cout);
  print_report(arguments,
               [&](Format format, std::ostream& out) { write_description(response, format, out); });
}

const RegisteredCommand describe_entry(
    {200, "describe", "A component type's or an op's keys, or a machine's peaks", [](Flags& flags) {
       const auto own = std::make_shared<DescribeFlags>();
       flags.text("NAME", own->request.subject, "A type, an op or a machine; none lists them")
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
           .excludes("--reference")
           .jobs();
       return [own](const Arguments& arguments) { describe_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
