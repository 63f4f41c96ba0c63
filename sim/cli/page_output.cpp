#include "sim/cli/page_output.hpp"

#include <sstream>

#include "sim/report/page/context.hpp"
#include "sim/report/page/page.hpp"

namespace xsim {

PageOutput::PageOutput(const Arguments& arguments) : flags_(flags_that_change_results(arguments)) {
  if (!arguments.html.empty()) file_.emplace(arguments.html);
}

void PageOutput::write(std::string_view kind, const std::function<void(std::ostream&)>& print_json,
                       std::span<const Machine> machines) {
  if (!file_) return;
  std::ostringstream json;
  print_json(json);
  write_page(kind, json.str(), file_->stream(), page_context(machines, flags_));
  file_->commit();
}

}  // namespace xsim
