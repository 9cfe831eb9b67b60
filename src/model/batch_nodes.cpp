#include "model/batch_nodes.hpp"

#include <cstring>

#include "kernel/vector.hpp"
#include "kernel/vectorized.hpp"

namespace krein {

void BatchNodes::collect(std::span<const Node> slots) {
  slots_ = slots;
  is_served_ = false;
  order_.place(
      std::ssize(slots), [&](Index i) { return shape_.node_of(slots[i]); },
      [&](Node node) { return partition_.owner(node); });
}

void BatchNodes::serve(View<const float> own) {
  if (std::exchange(is_served_, true)) return;
  const std::span<const Node> asked = order_.asked();
  const View<float> served(rows_.stage<float>(std::ssize(asked) * own.cols).data(), std::ssize(asked), own.cols);
  each_item(served.rows, [&](Index i) { copy_row(own.row(row_of(asked[i])), &served(i, 0)); });
  rows_.start(order_.askers(), order_.wanted().starts(), own.cols * Index{sizeof(float)});
}

void BatchNodes::fetch(View<const float> own, Matrix<float>& fetched) {
  serve(own);
  const View<const float> arrivals(rows_.arrivals<float>().data(), size(), own.cols);
  fetched.resize(size(), own.cols);
  each_in_runs(order_.wanted().starts(), [&](int owner, Index place) {
    copy_row(owner == rank_ ? own.row(row_of(node_at(place))) : arrivals.row(place), &fetched(place, 0));
  });
}

/// A message has the lengths of its rows, and then for each row its columns and, if the sender has any, its values.
void BatchNodes::serve(const SparseRows& own) {
  if (std::exchange(is_served_, true)) return;
  const std::span<const Node> asked = order_.asked();
  const Exchange::Starts askers = order_.askers();
  served_offsets_.resize(asked.size() + 1);
  each_item(std::ssize(asked), [&](Index i) { served_offsets_[i + 1] = own.degree(row_of(asked[i])); });
  lengths_to_offsets(served_offsets_);

  const Index per_entry = own.values.empty() ? 1 : 2;
  served_starts_.clear();
  for (const Index first : askers) served_starts_.push_back(first + (per_entry * served_offsets_[first]));
  Node* const words = rows_.stage<Node>(served_starts_.back()).data();
  each_in_runs(askers, [&](int asker, Index i) {
    const Range entries = own.range(row_of(asked[i]));
    words[served_starts_[asker] + i - askers[asker]] = static_cast<Node>(entries.size());
    Node* const values = std::copy_n(own.columns.data() + entries.begin, entries.size(),
                                     words + askers[asker + 1] + (per_entry * served_offsets_[i]));
    if (per_entry == 2) std::memcpy(values, own.values.data() + entries.begin, entries.size() * sizeof(float));
  });
  rows_.start(served_starts_, sizeof(Node));
}

void BatchNodes::fetch(const SparseRows& own, SparseRows& fetched) {
  serve(own);
  const Node* const words = rows_.arrivals<Node>().data();
  const Exchange::Starts messages = rows_.from();
  const std::span<const Index> places = order_.wanted().starts();
  Buffer<Index>& offsets = fetched.offsets;
  offsets.resize(size() + 1);
  each_in_runs(places, [&](int owner, Index place) {
    offsets[place + 1] =
        owner == rank_ ? own.degree(row_of(node_at(place))) : words[messages[owner] + place - places[owner]];
  });
  lengths_to_offsets(offsets);

  const auto first_word = [&](int owner) { return messages[owner] + places[owner + 1] - places[owner]; };
  const auto has_values = [&](int owner) {
    if (owner == rank_) return !own.values.empty();
    return messages[owner + 1] - first_word(owner) > offsets[places[owner + 1]] - offsets[places[owner]];
  };
  bool any_has_values = false;
  for (int owner = 0; owner + 1 < std::ssize(places); ++owner) any_has_values |= has_values(owner);
  fetched.make_room(any_has_values);
  each_in_runs(places, [&](int owner, Index place) {
    const Range to = fetched.range(place);
    if (to.size() == 0) return;
    const bool is_valued = has_values(owner);
    const Index own_first = owner == rank_ ? own.offsets[row_of(node_at(place))] : 0;
    const Node* const columns =
        owner == rank_ ? &own.columns[own_first]
                       : words + first_word(owner) + ((is_valued ? 2 : 1) * (to.begin - offsets[places[owner]]));
    std::copy_n(columns, to.size(), &fetched.columns[to.begin]);
    if (is_valued) {
      const void* const values =
          owner == rank_ ? static_cast<const void*>(&own.values[own_first]) : columns + to.size();
      std::memcpy(&fetched.values[to.begin], values, to.size() * sizeof(float));
    } else if (any_has_values) {
      std::fill_n(&fetched.values[to.begin], to.size(), 1.0F);
    }
  });
}

void BatchNodes::point(View<const float> outputs, std::span<const float*> rows) const {
  each_item(size(), [&](Index place) {
    order_.wanted().each_member(place,
                                [&](Index i) { rows[i] = &outputs(place, shape_.side_of(slots_[i]) * shape_.width); });
  });
}

void BatchNodes::sum(View<const float> d_rows, Matrix<float>& d_outputs) const {
  constexpr Index kRowsAhead = 8;
  d_outputs.resize(size(), shape_.columns());
  parallel_ranges(size(), [&](Range places, int /*thread*/) {
    kernel::vectorized(shape_.width, [&](auto loops) {
      for (Index place = places.begin; place < places.end; ++place) {
        kernel::prefetch(&d_rows(order_.wanted().last_member(std::min(place + kRowsAhead, places.end - 1)), 0),
                         shape_.width);
        loops.each(d_outputs.cols, [both_sides = &d_outputs(place, 0)](Index k) { both_sides[k] = 0; });
        order_.wanted().each_member(place, [&](Index i) {
          float* const sum = &d_outputs(place, shape_.side_of(slots_[i]) * shape_.width);
          loops.each(shape_.width, [sum, addend = &d_rows(i, 0)](Index k) { sum[k] += addend[k]; });
        });
      }
    });
  });
}

}  // namespace krein
