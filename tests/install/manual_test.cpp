#include "tests/install/manual_runner.hpp"

namespace xsim::test {
namespace {

namespace fs = std::filesystem;

std::string output_of(const std::vector<std::string>& arguments) {
  const Process process = run_xsim(arguments);
  REQUIRE(process.exit_code == 0);
  return process.out;
}

/// Runs a page's commands, but for those that build or install, in a stand-in for the checkout.
std::string run_page(const std::string& page) {
  const Scratch scratch;
  for (const char* folder : {"configs", "workloads", "traces", "sweeps", "examples", "schemas"}) {
    if (fs::exists(source_path(folder)))
      fs::copy(source_path(folder), scratch.path(folder), fs::copy_options::recursive);
  }
  fs::create_directory(scratch.path("build"));
  fs::create_symlink(xsim_program(), scratch.path("build/xsim"));
  std::vector<std::string> commands = commands_in(fenced_lines(page, "sh"));
  const std::regex sets_up(R"(^(\./dev|sudo|apt|apt-get|dpkg|cmake|cpack|git)\s)");
  std::erase_if(commands,
                [&](const std::string& text) { return std::regex_search(text, sets_up); });
  REQUIRE(commands.size() >= 3);
  const Process process = run_commands(commands, scratch.path(""), scratch.path("build"));
  INFO(process.err);
  CHECK(process.exit_code == 0);
  return process.out;
}

std::vector<std::string> command_names() {
  const std::string help = output_of({"--help"});
  const std::size_t start = help.find("Subcommands:");
  std::vector<std::string> names;
  for (const std::string& line : split(help.substr(start, help.find("Examples:") - start), "\n")) {
    if (line.starts_with("  ") && line[2] != ' ') names.push_back(split(line, " ").front());
  }
  REQUIRE(names.size() >= 14);
  return names;
}

TEST_CASE("manual: the README's commands run", "[long]") { run_page("README.md"); }

TEST_CASE("manual: a tutorial's commands print what it shows", "[long]") {
  const std::string page = GENERATE("docs/tutorial.md", "docs/sram.md");
  INFO(page);
  const std::string output = run_page(page);
  const std::vector<std::string> shown = fenced_lines(page, "text");
  REQUIRE_FALSE(shown.empty());
  for (const std::string& line : shown) CHECK_THAT(output, Contains(line));
}

TEST_CASE("manual: a page's commands stop at the first that fails") {
  const Scratch scratch;
  const Process process = run_commands(
      commands_in({"cat <<'END'", "false", "END", "echo a \\", "b", "false | cat", "echo c"}),
      scratch.path(""), scratch.path(""));
  CHECK(process.exit_code == 1);
  CHECK(process.out == "false\na b\n");
  CHECK_THAT(process.err, Contains("failed: false | cat"));
}

TEST_CASE("manual: every command has examples of its own flags, and a section in the man page") {
  const std::string page = std::regex_replace(output_of({"--man-page"}), std::regex(R"(\\-)"), "-");
  for (const std::string& name : command_names()) {
    INFO(name << "; examples are in sim/cli/examples.cpp");
    const std::string help = output_of({name, "--help"});
    const std::size_t examples = help.find("Examples:");
    REQUIRE(examples != std::string::npos);
    const std::string flags = help.substr(0, examples);
    CHECK_THAT(flags, Contains("--plugin FILE"));
    const std::size_t start = page.find(".SS xsim " + name);
    REQUIRE(start != std::string::npos);
    const std::string section = page.substr(start, page.find("\n.S", start) - start);
    for (const std::string& example : split(help.substr(help.find('\n', examples)), "\n")) {
      CHECK_THAT(section, Contains(std::string(trim(example))));
      if (name != "run" && !example.starts_with("  xsim " + name)) continue;
      for (const std::string& word : split(example, " ")) {
        if (word.starts_with("--")) CHECK_THAT(flags, Contains(word + ' '));
      }
    }
    for (const std::string& word : split(flags, " ,\n")) {
      if (word.starts_with("--") && word != "--help") CHECK_THAT(section, Contains(word));
    }
  }
}

TEST_CASE("manual: bash completes commands, flags, choices, bundled names and files") {
  const Scratch scratch;
  scratch.write("completion", output_of({"--bash-completion"}));
  scratch.write("mine.yaml", "");
  const auto offers = [&](const std::string& words) {
    const Process process = run_commands(
        {"source completion", "COMP_WORDS=(xsim " + words + ")",
         "COMP_CWORD=$((${#COMP_WORDS[@]} - 1))",
         R"(_xsim xsim "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")"},
        scratch.path(""), scratch.path(""));
    return process.out + process.err;
  };
  CHECK(offers("crosso") == "crossover");
  CHECK(offers("--vers") == "--version");
  CHECK(offers("np") == "npu");
  CHECK(offers("npu tin") == "tiny-llm");
  CHECK(offers("tune tin").empty());
  CHECK(offers("tune --set clock = 1GHz np") == "npu");
  CHECK(offers("compare cpu npu t4 tin") == "tiny-llm");
  CHECK(offers("tune npu llm --cand") == "--candidates");
  CHECK(offers("npu llm --cand").empty());
  CHECK(offers("npu llm --format ''") == "table json csv");
  CHECK(offers("describe syst") == "systolic");
  CHECK(offers("npu llm --tilings min") == "mine.yaml");
}

}  // namespace
}  // namespace xsim::test
