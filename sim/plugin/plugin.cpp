#include "sim/plugin/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <xsim/version.hpp>

#include "components/common/registration.hpp"
#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

/// Reads the version mark from the file, since loading it would already run its code.
void check_version(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw ValueError("cannot read this plug-in");
  std::ostringstream whole;
  whole << file.rdbuf();
  const std::string bytes = std::move(whole).str();
  constexpr std::string_view mark = XSIM_PLUGIN_MARK;
  if (!bytes.starts_with("\177ELF") || bytes.find(mark) == std::string::npos)
    throw ValueError("this is no plug-in: a shared library that includes <xsim/plugin.hpp>");
  // Each of the plug-in's source files embeds a version mark.
  for (auto at = bytes.find(mark); at != std::string::npos; at = bytes.find(mark, at + 1)) {
    const std::string_view version = bytes.c_str() + at + mark.size();
    if (!version.empty() && version != XSIM_PLUGIN_INTERFACE)
      throw ValueError(
          fmt::format("this plug-in was built for xsim {}, and this is {}; build it again",
                      quote(version), quote(XSIM_PLUGIN_INTERFACE)));
  }
}

/// A library's initialisers run only once, so its registrations are kept in case it is refused and
/// loaded again.
const std::vector<Registration>& registrations_of(const fs::path& path) {
  static std::map<void*, std::vector<Registration>> by_library;
  void* library = nullptr;
  std::vector<Registration> held =
      hold_registrations([&] { library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); });
  if (library == nullptr) throw ValueError("cannot load this plug-in: " + printable(dlerror()));
  return by_library.try_emplace(library, std::move(held)).first->second;
}

void check_name(const std::string& name, const std::vector<std::string>& taken) {
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    throw ValueError("a name is made of a to z, digits and _");
  if (find_component_type(name) != nullptr || std::ranges::count(taken, name) > 0 ||
      find_bundled(machine_search_path(), name))
    throw ValueError("this name is taken; `xsim describe` lists those in use");
}

void check_declaration(const ComponentType& type) {
  if (is_dma(type.role) || type.role > Role::memory)
    throw ValueError(
        "a plug-in may be a memory, a cache, an interconnect, or a matrix or vector unit");
  if (!type.configure) throw ValueError("it has no `configure`");
  std::vector<const char*> needed;
  if (type.role == Role::memory) needed = {"read_bytes", "write_bytes"};
  if (type.role == Role::cache)
    needed = {"read_bytes", "write_bytes", "fill_bytes", "written_out_bytes"};
  for (const char* counter : needed) {
    if (std::ranges::count(names_in(type.counters), counter) == 0)
      throw ValueError(fmt::format("a {} needs the counter {}",
                                   type.role == Role::cache ? "cache" : "memory", quote(counter)));
  }
  std::vector<std::string> keys{"extends", "version"};
  for (const auto* list :
       {&common_component_parameters(), &type.parameters, &type.pricing.parameters}) {
    for (const Parameter& parameter : *list) {
      if (std::ranges::count(keys, lower(parameter.name)) > 0)
        throw ValueError("its key " + quote(parameter.name) + " is taken");
      keys.push_back(lower(parameter.name));
    }
  }
}

}  // namespace

void load_plugin(const std::string& file, const std::vector<std::string>& taken) {
  std::error_code ignored;
  const fs::path path = fs::canonical(file, ignored);
  if (!fs::is_regular_file(path, ignored))
    throw InputError({}, "no such plug-in file: " + quote(file));
  static std::vector<fs::path> loaded;
  if (std::ranges::count(loaded, path) > 0) return;
  located({file}, "", [&] {
    check_version(path);
    const std::vector<Registration>& registrations = registrations_of(path);
    if (registrations.empty()) throw ValueError("this plug-in registers no component type");
    std::vector<std::string> names = taken;
    for (const auto& [type, factory] : registrations) {
      located({file}, "type " + quote(type.name), [&names, &declared = type] {
        check_name(declared.name, names);
        check_declaration(declared);
      });
      names.push_back(type.name);
    }
    for (const auto& [type, factory] : registrations) {
      register_module(type, [make = factory](const Placement& placement, const std::any& config) {
        placement.context->keep_in_step();
        return make(placement, config);
      });
    }
  });
  loaded.push_back(path);
}

}  // namespace xsim
