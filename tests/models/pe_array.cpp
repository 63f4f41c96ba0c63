#include "tests/models/pe_array.hpp"

#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace xsim::test {
namespace {

void expect(bool condition, const char* problem) {
  if (!condition) throw std::logic_error(problem);
}

/// What enters at an edge: step `step` of fold `fold`.
struct Token {
  Count fold = 0;
  Count step = 0;
  Count value = 0;
};

struct Pe {
  std::optional<Token> from_left;
  /// A partial sum, or a weight when the outputs are stationary.
  Count from_above = 0;
  Count stationary = 0;
  std::optional<Count> shadow;
};

class PeArray {
 public:
  PeArray(const ArrayShape& array, const MatmulShape& shape)
      : rows_(array.rows),
        cols_(array.cols),
        overlaps_(array.overlap_folds),
        holds_outputs_(array.dataflow == Dataflow::output_stationary),
        shape_(shape),
        across_(ceil_div(shape.n, cols_)),
        folds_(across_ * ceil_div(holds_outputs_ ? shape.m : shape.k, rows_)),
        stream_(holds_outputs_ ? shape.k : shape.m),
        pes_(rows_ * cols_),
        loaded_(cols_),
        fed_(std::max(rows_, cols_)) {}

  Cycles run() {
    Cycles cycle = 0;
    for (; finished_ < folds_; ++cycle) {
      const Count finished_before = finished_;
      fed_.pop_back();
      fed_.push_front(next_step(cycle));
      for (Count r = rows_ - 1; r >= 0; --r) {
        for (Count c = cols_ - 1; c >= 0; --c) clock(r, c, cycle);
      }
      if (!holds_outputs_) load_weights(overlaps_ ? folds_ : std::min(folds_, finished_before + 1));
    }
    check_product();
    return cycle;
  }

 private:
  [[nodiscard]] Count input(Count m, Count k) const {
    return m < shape_.m && k < shape_.k ? 1 + (7 * m + 3 * k) % 11 : 0;
  }
  [[nodiscard]] Count weight(Count k, Count n) const {
    return k < shape_.k && n < shape_.n ? 1 + (5 * k + n) % 13 : 0;
  }
  [[nodiscard]] Count top(Count fold) const { return fold / across_ * rows_; }
  [[nodiscard]] Count left(Count fold) const { return fold % across_ * cols_; }
  Pe& pe(Count r, Count c) { return pes_[r * cols_ + c]; }

  std::optional<Token> next_step(Cycles cycle) {
    if (next_.fold == folds_) return std::nullopt;
    if (next_.step == 0) {
      if (!overlaps_ && finished_ < next_.fold) return std::nullopt;
      // A column has one port, which its weights come in by or its sums leave by.
      if (holds_outputs_ ? cycle < port_free_ : loaded_[0] < (next_.fold + 1) * rows_)
        return std::nullopt;
      port_free_ = overlaps_ ? cycle + rows_ : 0;
    }
    const Token token = next_;
    if (++next_.step == stream_) next_ = {next_.fold + 1, 0};
    return token;
  }

  /// PEs are clocked from the far corner, so each sees what its neighbours held a cycle ago.
  void clock(Count r, Count c, Cycles cycle) {
    Pe& self = pe(r, c);
    self.from_left = c > 0 ? pe(r, c - 1).from_left : fed_[r];
    if (!self.from_left) return;
    Token& token = *self.from_left;
    const Count row = top(token.fold) + r;
    const Count column = left(token.fold) + c;
    const bool is_last = token.step + 1 == stream_;
    if (c == 0) token.value = holds_outputs_ ? input(row, token.step) : input(token.step, row);
    if (holds_outputs_) {
      self.from_above = r > 0 ? pe(r - 1, c).from_above : weight(fed_[c].value().step, column);
      self.stationary += token.value * self.from_above;
      if (is_last) leave(row, column, c, cycle, std::exchange(self.stationary, 0));
    } else {
      if (token.step == 0) self.stationary = std::exchange(self.shadow, std::nullopt).value();
      self.from_above = (r > 0 ? pe(r - 1, c).from_above : 0) + token.value * self.stationary;
      if (r + 1 == rows_) leave(token.step, column, c, cycle, self.from_above);
    }
    if (is_last && r + 1 == rows_ && c + 1 == cols_) ++finished_;
  }

  void leave(Count m, Count n, Count port, Cycles cycle, Count sum) {
    expect(std::exchange(port_used_[port], cycle + 1) != cycle + 1,
           "two sums leave a column at once");
    product_[{m, n}] += sum;
  }

  void load_weights(Count folds) {
    for (Count c = 0; c < cols_; ++c) {
      const auto [fold, r] = std::div(loaded_[c], rows_);
      if (fold >= folds || pe(r, c).shadow) continue;
      pe(r, c).shadow = weight(top(fold) + r, left(fold) + c);
      ++loaded_[c];
    }
  }

  void check_product() {
    for (Count m = 0; m < shape_.m; ++m) {
      for (Count n = 0; n < shape_.n; ++n) {
        Count sum = 0;
        for (Count k = 0; k < shape_.k; ++k) sum += input(m, k) * weight(k, n);
        expect(product_[{m, n}] == sum, "the product is wrong");
      }
    }
  }

  Count rows_, cols_;
  bool overlaps_, holds_outputs_;
  MatmulShape shape_;
  Count across_, folds_, stream_;
  std::vector<Pe> pes_;
  /// The weights that each column has taken in.
  std::vector<Count> loaded_;
  /// The skew: row or column i gets what was fed i cycles ago.
  std::deque<std::optional<Token>> fed_;
  Token next_;
  Cycles port_free_ = 0;
  Count finished_ = 0;
  std::map<Count, Cycles> port_used_;
  std::map<std::pair<Count, Count>, Count> product_;
};

}  // namespace

Cycles clock_pe_array(const ArrayShape& array, MatmulShape shape) {
  // Holding the inputs is holding the weights of the transposed product.
  if (array.dataflow == Dataflow::input_stationary) std::swap(shape.m, shape.n);
  return PeArray(array, shape).run();
}

}  // namespace xsim::test
