#pragma once

namespace xsim {

/// Asks Linux to back the heap with huge pages. Tags and queues are accessed at random, so this
/// saves up to a third of a simulation's time. Call it from `main`.
void prefer_huge_pages();

}  // namespace xsim
