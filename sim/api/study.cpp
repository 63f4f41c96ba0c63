#include "sim/api/study.hpp"

#include <filesystem>
#include <mutex>

#include "sim/api/program_call.hpp"
#include "sim/api/result.hpp"
#include "sim/input/library_data.hpp"

namespace xsim::api {
namespace {

std::mutex plugin_mutex;
Options plugin_options;

/// That of the installation which the caller was built against, or of this build.
std::string program() {
  const std::string& data = library_data_root();
  return data.empty() ? XSIM_PROGRAM : data + "/../../bin/xsim";
}

protocol::Reply finished(ProgramCall call,
                         const std::function<void(const std::string&)>& on_warning) {
  while (const auto event = call.receive()) {
    if (event->first == protocol::warning) on_warning(event->second);
  }
  const protocol::Reply& reply = call.reply;
  if (reply.exit_code == protocol::bad_input) throw Error(reply.error);
  if (reply.exit_code == protocol::internal_error) throw std::runtime_error(reply.error);
  return std::move(call.reply);
}

}  // namespace

struct Study::Given {
  std::string command;
  protocol::Reply reply{};
  std::vector<std::string> warnings{};
};

void add_plugin_to_studies(const std::string& file) {
  const std::scoped_lock lock(plugin_mutex);
  plugin_options.emplace_back("plugin", std::filesystem::absolute(file));
}

Study study(const std::string& command, const std::vector<std::string>& inputs,
            const Options& options, const std::function<void(const std::string&)>& on_warning) {
  Options all = options;
  {
    const std::scoped_lock lock(plugin_mutex);
    all.insert(all.begin(), plugin_options.begin(), plugin_options.end());
  }
  Study::Given given{command};
  given.reply =
      finished(ProgramCall::command(program(), command, inputs, all), [&](const std::string& text) {
        given.warnings.push_back(text);
        if (on_warning) on_warning(text);
      });
  return Study(std::move(given));
}

Study::Study(Given given) : given_(std::make_shared<const Given>(std::move(given))) {}

Result Study::result() const {
  if (given_->reply.json.empty()) throw Error(given_->command + " gave no JSON document");
  return Result(Result::Part::whole(given_->reply.json));
}

std::string Study::page() const {
  if (given_->reply.page_kind.empty()) return "";
  return finished(ProgramCall::page(program(), given_->reply), {}).text;
}

const std::string& Study::text() const { return given_->reply.text; }
const std::string& Study::csv() const { return given_->reply.csv; }
const std::vector<std::string>& Study::warnings() const { return given_->warnings; }
const std::string& Study::failure() const { return given_->reply.error; }

}  // namespace xsim::api
