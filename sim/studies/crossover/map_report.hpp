#pragma once

#include "sim/report/json.hpp"
#include "sim/studies/crossover/findings.hpp"

// The reports of findings that have a map.
namespace xsim {

/// Each winner's share of the map, and the obstacles.
std::vector<std::string> map_sentences(const Findings& found);
Json map_json(const WinnerMap& map);
void write_map_table(const Findings& found, std::ostream& out);
void write_map_rows(const Findings& found, std::ostream& out);

}  // namespace xsim
