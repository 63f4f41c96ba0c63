#pragma once

#include <filesystem>
#include <string>

#include "sim/frontend/workload_loader.hpp"
#include "sim/jobs/digest.hpp"
#include "sim/machine/machine.hpp"

// Content hashes, as hexadecimal digits. None depends on a file's path.
namespace xsim {

/// Throws InputError unless it is a plain file.
std::string digest_of_file(const std::filesystem::path& path);
/// Hashes this build of xsim, and of the plug-ins that it has loaded.
std::string digest_of_program();
/// Hashes the values that the machine ended up with, wherever they came from.
std::string digest_of(const Machine& machine);
/// Hashes a workload's keys and the files that they lead to: models, families, graphs, topologies.
std::string digest_of(const Node& document, const WorkloadChanges& changes);

}  // namespace xsim
