#include "sim/report/page/page.hpp"

#include <algorithm>
#include <ostream>
#include <stdexcept>
#include <string>

#include "sim/report/page/assets.hpp"

namespace xsim {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline';
 style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>xsim</title>
)";

/// In JSON a `<` can only be inside a string, and without one nothing can end the element.
void write_data(std::string_view id, std::string_view json, std::ostream& out) {
  out << R"(<script type="application/json" id=")" << id << "\">";
  for (const char letter : json) {
    if (letter == '<') {
      out << "\\u003c";
    } else {
      out << letter;
    }
  }
  out << "</script>\n";
}

void write_assets(std::string_view element, std::string_view start, std::string_view end,
                  std::ostream& out) {
  for (const auto& [name, text] : page_assets()) {
    if (name.starts_with(start) && name.ends_with(end))
      out << '<' << element << ">\n" << text << "</" << element << ">\n";
  }
}

}  // namespace

void write_page(std::string_view kind, std::string_view json_text, std::ostream& out,
                std::string_view context) {
  const std::string script = "kinds/" + std::string(kind) + ".js";
  if (std::ranges::count(page_assets(), script, &PageAsset::name) == 0)
    throw std::logic_error("no page is drawn by " + script);
  out << head;
  write_assets("style", "kit/", ".css", out);
  out << "</head>\n<body>\n<noscript>This page draws its charts with JavaScript.</noscript>\n";
  write_data("results", json_text, out);
  write_data("context", context, out);
  write_assets("script", "chart.js", "", out);
  write_assets("script", "kit/", ".js", out);
  write_assets("script", script, "", out);
  out << "</body>\n</html>\n";
}

}  // namespace xsim
