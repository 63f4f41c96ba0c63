#pragma once

namespace xsim {

/// Asks Linux to back this process's heap with huge pages. A chip's tags and queues are read all
/// over, so a simulation then takes up to a third less. It is for a program's `main`.
void prefer_huge_pages();

}  // namespace xsim
