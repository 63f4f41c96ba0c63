#include "sim/frontend/tiling_file.hpp"

#include "sim/base/parameters.hpp"
#include "sim/input/yaml_reader.hpp"

namespace xsim {
namespace {

struct FileKeys {
  std::string machine;
  Node tilings;
};

}  // namespace

void write_tilings(const TuneResult& result, std::ostream& out) {
  out << "# Written by `xsim tune`. A run takes it as --tilings FILE.\nversion: 1\nmachine: "
      << yaml_string(result.machine) << "\ntilings:\n";
  for (const TunedTask& task : result.tasks)
    out << "  " << yaml_string(task.signature) << ":\n    {"
        << task.candidates.front().tiling.text() << "}\n";
}

SavedTilings read_tilings(const std::string& path) {
  Node document = read_yaml_file(path);
  document.expect_map("the file");
  take_format_version(document);
  const FileKeys keys = Schema<FileKeys>()
                            .derived("machine", &FileKeys::machine, accepts::text(), "", "")
                            .required("tilings", &FileKeys::tilings, accepts::node("a map"), "")
                            .parse(document, "");
  keys.tilings.expect_map("tilings");
  SavedTilings saved{keys.machine, {}};
  for (const Node& entry : keys.tilings.children)
    saved.tilings.emplace(entry.key, Tiling::read(entry));
  return saved;
}

}  // namespace xsim
