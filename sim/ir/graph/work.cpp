#include "sim/ir/graph/work.hpp"

namespace xsim {

void Work::add(const Work& other, Count times) {
  for (Count Work::*field :
       {&Work::macs, &Work::vector_flops, &Work::read_bytes, &Work::write_bytes, &Work::link_bytes,
        &Work::skipped_macs, &Work::saved_link_bytes}) {
    this->*field = checked_add(this->*field, product(other.*field, times));
  }
}

}  // namespace xsim
