#include "sim/cli/flags.hpp"

#include <CLI/CLI.hpp>

#include "sim/base/text.hpp"

namespace xsim {

std::vector<Subcommand>& commands() {
  static std::vector<Subcommand> all;
  return all;
}

Flags& Flags::machine() {
  return text("CONFIG", arguments_->config,
              "A machine: a YAML file, a SCALE-Sim .cfg or a bundled name")
      .set();
}

Flags& Flags::machines_and_workload() {
  command_->add_option("NAMES", arguments_->names, "The machines, and then the workload")
      ->required()
      ->expected(2, -1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return set().dtypes().imports();
}

Flags& Flags::workload() {
  return text("WORKLOAD", arguments_->workload,
              "A YAML file, a config.json, an .onnx file, a SCALE-Sim .csv or a bundled name")
      .dtypes()
      .imports();
}

Flags& Flags::imports() {
  return texts("--dim", arguments_->dims, "A symbolic size of an ONNX graph", "NAME=SIZE")
      .flag("--round-up", arguments_->rounds_up,
            "Round a topology's convolution outputs up, as SCALE-Sim does");
}

Flags& Flags::html() {
  return text("--html", arguments_->html, "Also write a page with charts, which works offline",
              "FILE");
}

Flags& Flags::set() {
  return texts("--set", arguments_->assignments,
               "Change a key: hbm.channels=16, clock=1GHz, llm.batch=8", "KEY=VALUE");
}

Flags& Flags::dtypes() {
  return text("--dtype", arguments_->dtype,
              "The activations' dtype, or a pair such as w4a16 or w4a8")
      .text("--weight-dtype", arguments_->weight_dtype, "The weights' dtype")
      .text("--kv-dtype", arguments_->kv_dtype, "The KV cache's dtype");
}

Flags& Flags::tilings() {
  return text("--tilings", arguments_->tilings, "Take the tilings that `xsim tune -o` saved",
              "FILE");
}

Flags& Flags::format() {
  return choice(
      "--format", {"table", "json", "csv"},
      [into = arguments_](std::size_t i) { into->format = static_cast<Format>(i); },
      "How to print the result");
}

Flags& Flags::all_rows() {
  return flag("--all-ops,--all", arguments_->all_ops, "Leave no row out of the table");
}

Flags& Flags::fidelity(const std::string& usual) {
  return choice(
      "--fidelity", {fidelity_names.begin(), fidelity_names.end()},
      [into = arguments_](std::size_t i) { into->fidelity = static_cast<Fidelity>(i); },
      "Default: " + usual);
}

Flags& Flags::simulation(const std::string& usual) {
  return report(usual)
      .text("--dram-log", arguments_->dram_log, "Write every DRAM command as CSV", "FILE")
      .html()
      .text("--timeline", arguments_->timeline, "Write a Chrome trace, for Perfetto", "FILE")
      .text("--vcd", arguments_->vcd, "Write the units' activity as waveforms, for GTKWave", "FILE")
      .text("--timeline-op", arguments_->timeline_op,
            "Show the tiles of this op's first run; default: some of each op", "NAME")
      .text("--timeline-window", arguments_->timeline_window,
            "Show only this time, such as 10us..20us", "FROM..TO")
      .count("--timeline-events", arguments_->timeline_events, 100, 5'000'000,
             "The most events in the file; default 100000");
}

Flags& Flags::output(const std::string& help) {
  return text("-o,--output", arguments_->output, help, "FILE");
}

Flags& Flags::jobs() {
  return count("-j,--jobs", arguments_->jobs, 1, 4096,
               "Processes that simulate at once; default: one for each core");
}

Flags& Flags::isa(std::string& name) {
  return text("--isa", name, "avx512, avx2 or portable; default: the best here", "NAME");
}

Flags& Flags::text(const std::string& name, std::string& value, const std::string& help,
                   const std::string& kind) {
  CLI::Option* option = command_->add_option(name, value, help)->required(!name.starts_with('-'));
  if (!kind.empty()) option->type_name(kind);
  return *this;
}

Flags& Flags::texts(const std::string& name, std::vector<std::string>& values,
                    const std::string& help, const std::string& kind) {
  command_->add_option(name, values, help)
      ->type_name(kind)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return *this;
}

Flags& Flags::count(const std::string& name, Count& value, Count min, Count max,
                    const std::string& help) {
  command_->add_option(name, value, help)->check(CLI::Range(min, max));
  return *this;
}

Flags& Flags::flag(const std::string& name, bool& value, const std::string& help) {
  command_->add_flag(name, value, help);
  return *this;
}

Flags& Flags::choice(const std::string& name, std::vector<std::string> words,
                     const std::function<void(std::size_t)>& choose, const std::string& help) {
  const auto take = [words, choose](const std::string& word) {
    choose(static_cast<std::size_t>(std::ranges::find(words, lower(word)) - words.begin()));
  };
  command_->add_option_function<std::string>(name, take, help)
      ->check(CLI::IsMember(std::move(words), CLI::ignore_case));
  return *this;
}

Flags& Flags::required(bool is_required) {
  command_->get_options().back()->required(is_required);
  return *this;
}

Flags& Flags::excludes(const std::string& name) {
  command_->get_options().back()->excludes(name);
  return *this;
}

}  // namespace xsim
