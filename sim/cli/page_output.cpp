#include "sim/cli/page_output.hpp"

#include <sstream>

#include "sim/cli/caller.hpp"
#include "sim/report/page/context.hpp"
#include "sim/report/page/page.hpp"

namespace xsim {

PageOutput::PageOutput(const Arguments& arguments, std::vector<std::string> flags)
    : arguments_(&arguments), file_(arguments.html), flags_(std::move(flags)) {
  std::ranges::move(flags_that_change_results(arguments), std::back_inserter(flags_));
}

void PageOutput::write_with_report(std::string_view kind, const Report& report,
                                   std::span<const Machine> machines) {
  print_report(*arguments_, report);
  const auto document = [&] {
    std::ostringstream json;
    report(Format::json, json);
    return std::move(json).str();
  };
  draw(kind, document, machines);
}

void PageOutput::write(std::string_view kind, const std::function<std::string()>& document) {
  if (caller()) caller()->reply.page_json = document();
  draw(kind, document, {});
}

void PageOutput::draw(std::string_view kind, const std::function<std::string()>& document,
                      std::span<const Machine> machines) {
  if (caller()) {
    caller()->reply.page_kind = kind;
    caller()->reply.page_context = page_context(machines, flags_);
  }
  file_.save([&](std::ostream& out) {
    write_page(kind, document(), out, page_context(machines, flags_));
  });
}

}  // namespace xsim
