#include "sim/ir/graph/size.hpp"

namespace xsim {

Count Size::whole() const {
  Count sum = constant_;
  for (const Term& term : terms_) sum = checked_add(sum, product(term.axis.extent, term.factor));
  return sum;
}

Size operator+(Size left, const Size& right) {
  left.constant_ = checked_add(left.constant_, right.constant_);
  left.terms_.insert(left.terms_.end(), right.terms_.begin(), right.terms_.end());
  return left;
}

Size operator*(Size size, Count factor) {
  size.constant_ = product(size.constant_, factor);
  for (Size::Term& term : size.terms_) term.factor = product(term.factor, factor);
  return size;
}

}  // namespace xsim
