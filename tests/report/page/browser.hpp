#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

// Pages as headless Chromium shows them.
namespace xsim::test {

using Seen = nlohmann::json;

inline bool has_chromium() {
  if (spawn({"sh", "-c", "command -v chromium"}).exit_code == 0) return true;
  if (std::getenv("XSIM_REQUIRE_TOOLS") != nullptr) FAIL("chromium is missing");
  WARN("the reference data is absent: chromium is not on PATH");
  return false;
}

/// What probe.js saw, and in "console" what the page logged.
inline Seen browse(const std::string& html, int width = 1280) {
  const Scratch scratch;
  const std::string path = scratch.write(
      "page.html",
      html + "<script>" + read_file(source_path("tests/report/page/probe.js")) + "</script>");
  const Process browser = must_spawn(
      {"timeout", "300", "chromium", "--headless", "--no-sandbox", "--disable-gpu",
       "--disable-background-networking", "--disable-component-update", "--disable-extensions",
       "--disable-dev-shm-usage", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND",
       "--enable-logging=stderr", "--user-data-dir=" + scratch.path("profile"),
       "--window-size=" + std::to_string(width) + ",900", "--dump-dom", "file://" + path});
  std::string console;
  for (const std::string& line : split(browser.err, "\n")) {
    if (line.find(":CONSOLE") != std::string::npos) console += line + '\n';
  }
  INFO(console);
  const std::string start = R"(<html lang="en"><script type="application/json">)";
  const std::size_t at = browser.out.find(start);
  const bool probe_finished = at != std::string::npos;
  REQUIRE(probe_finished);
  const std::size_t from = at + start.size();
  Seen seen = Seen::parse(browser.out.substr(from, browser.out.rfind("</script>") - from));
  seen["console"] = console;
  return seen;
}

/// Runs a command with --html, and checks what holds for every page.
inline Seen page_of(std::vector<std::string> arguments, int width = 1280) {
  const Scratch scratch;
  arguments.insert(arguments.end(), {"--format", "json", "--html", scratch.path("page.html")});
  const Process process = run_xsim(arguments);
  INFO(process.err);
  REQUIRE(process.exit_code == 0);
  const std::string html = read_file(scratch.path("page.html"));
  CHECK(html.size() < 2'000'000);
  Seen seen = browse(html, width);
  CHECK_THAT(seen.at("console").get<std::string>(), Equals(""));
  CHECK(seen.at("requests") == Seen::array());
  CHECK(seen.at("overflows") == false);
  CHECK(seen.at("results") == Seen::parse(process.out));
  for (const Seen& figure : seen.at("figures"))
    CHECK_FALSE(figure.at("definition").get<std::string>().empty());
  const std::string shown = Seen{seen.at("text"), seen.at("charts"), seen.at("links")}.dump();
  for (const char* fault : {"NaN", "undefined", "Infinity", "[object"})
    CHECK_THAT(shown, !Contains(fault));
  return seen;
}

/// The item of `list` whose `key` is `value`.
inline const Seen& item(const Seen& list, const char* key, const Seen& value) {
  for (const Seen& one : list) {
    if (one.at(key) == value) return one;
  }
  throw std::runtime_error("nothing has the " + std::string(key) + ' ' + value.dump());
}

inline const Seen& series(const Seen& page, const Seen& chart, const Seen& label) {
  return item(item(page.at("charts"), "name", chart).at("series"), "label", label);
}

/// One key of each item.
inline Seen column(const Seen& list, const std::string& pointer) {
  Seen values = Seen::array();
  for (const Seen& one : list) values.push_back(one.at(Seen::json_pointer(pointer)));
  return values;
}

}  // namespace xsim::test
