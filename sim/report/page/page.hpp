#pragma once

#include <iosfwd>
#include <string_view>

namespace xsim {

/// Writes one self-contained page, on which sim/report/page/kinds/KIND.js draws `json_text`, a
/// command's JSON document. `context`, from `page_context`, is what the document does not say.
void write_page(std::string_view kind, std::string_view json_text, std::ostream& out,
                std::string_view context = "{}");

}  // namespace xsim
