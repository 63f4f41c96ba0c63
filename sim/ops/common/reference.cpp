#include "sim/ops/common/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace xsim {

void run_reference(const Machine& machine, const Backend& backend, const Op& op, Count layer,
                   Count step, ValueMemory& memory) {
  for (const Task& task : op.tasks) {
    ReferenceContext context{&machine, &backend, &op, step, &memory};
    for (const TensorRef& tensor : task.tensors)
      context.addresses.push_back(tensor.address(layer, step));
    memory.start_launch();
    task.shape.reference(context);
  }
}

Values softmax(Values row) {
  const double largest = std::ranges::max(row);
  for (double& value : row) value = std::exp(value - largest);
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  for (double& value : row) value /= sum;
  return row;
}

Values rms_norm(Values row, const Values& gains) {
  const double root = std::sqrt(dot(row, row) / real(std::ssize(row)) + norm_epsilon);
  for (std::size_t i = 0; i < row.size(); ++i) row[i] *= gains[i] / root;
  return row;
}

Values layer_norm(Values row, const Values& gains) {
  const double mean = std::accumulate(row.begin(), row.end(), 0.0) / real(std::ssize(row));
  for (double& value : row) value -= mean;
  return rms_norm(std::move(row), gains);
}

Values each_value(VectorFunction function, Values row, const Values& other) {
  for (std::size_t i = 0; i < row.size(); ++i)
    row[i] = apply(function, row[i], other.empty() ? 0 : other[i]);
  return row;
}

Values attend(const Values& query, const ValueMatrix& keys, const ValueMatrix& values,
              Count visible, Count window, std::optional<double> sink) {
  const Count first = window > 0 ? std::max<Count>(0, visible - window) : 0;
  visible = std::min<Count>(visible, std::ssize(keys));
  Values scores;
  for (Count key = first; key < visible; ++key) scores.push_back(dot(query, keys[key]));
  if (sink) scores.push_back(*sink);
  const Values weights = softmax(scores);
  Values mixed(values.front().size());
  for (Count key = first; key < visible; ++key) {
    for (std::size_t i = 0; i < mixed.size(); ++i)
      mixed[i] += weights[key - first] * values[key][i];
  }
  return mixed;
}

ValueMatrix multiply_rows(const ValueMatrix& input, const StoredRows& weights, Count first,
                          Count count) {
  ValueMatrix product(input.size(), Values(count));
  // A few at a time, so that a large input is not streamed once for each.
  for (Count done = 0; done < count; done += 16) {
    const ValueMatrix some = weights.get(first + done, std::min<Count>(16, count - done));
    for (std::size_t i = 0; i < input.size(); ++i) {
      for (Count j = 0; j < std::ssize(some); ++j) product[i][done + j] = dot(input[i], some[j]);
    }
  }
  return product;
}

}  // namespace xsim
