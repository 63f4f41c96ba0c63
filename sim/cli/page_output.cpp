#include "sim/cli/page_output.hpp"

#include <sstream>

#include "sim/report/page/context.hpp"
#include "sim/report/page/page.hpp"

namespace xsim {

PageOutput::PageOutput(const Arguments& arguments, std::vector<std::string> flags)
    : file_(arguments.html), flags_(std::move(flags)) {
  std::ranges::move(flags_that_change_results(arguments), std::back_inserter(flags_));
}

void PageOutput::write(std::string_view kind, const std::function<void(std::ostream&)>& print_json,
                       std::span<const Machine> machines) {
  file_.save([&](std::ostream& out) {
    std::ostringstream json;
    print_json(json);
    write_page(kind, json.str(), out, page_context(machines, flags_));
  });
}

}  // namespace xsim
