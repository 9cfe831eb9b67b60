#include "model/relations.hpp"

#include <numeric>

#include "core/random.hpp"

namespace krein {

RelationWeights::RelationWeights(const Comm& comm, RelationSpec its_spec, const formula::Shape& shape)
    : spec(std::move(its_spec)), action(make_operator(spec.name, shape)), comm_(comm), named_(comm) {}

void RelationWeights::add_footprint(const Relations& relations, Footprint& need) const {
  const double weights = Footprint::kNumber * real(relations.count() * action->weights());
  need.replicated += 3 * weights;  // with the gradient and the best so far
  need.model += 2 * weights / comm_.size();
}

void RelationWeights::begin(const Relations& relations) {
  Matrix<float> first(relations.count(), action->weights());
  for (Index relation = 0; relation < first.rows; ++relation)
    action->begin(Random(spec.seed, Purpose::kInitial, -1, relation), first.row(relation));
  trained_.emplace(comm_, spec.tensor, std::move(first));
}

void RelationWeights::list_touched(std::span<const Node> drawn, Buffer<Node>& touched) {
  // So few cost less to move than to agree on.
  constexpr Index kFewWeights = Index{1} << 19U;
  if (rows().rows * rows().cols <= kFewWeights) {
    touched.resize(rows().rows);
    return std::iota(touched.begin(), touched.end(), 0);
  }
  named_.add(rows().rows, drawn);
  named_.announce(rows().rows);
  const std::span<const Node> named = named_.list();
  touched.assign(named.begin(), named.end());
}

void RelationWeights::finish() {
  kept_ = Matrix<float>(rows());
  trained_.reset();
}

void RelationWeights::inherit(const RelationWeights& old, std::span<const Relation> old_relations) const {
  for (Index relation = 0; relation < std::ssize(old_relations); ++relation) {
    if (old_relations[relation] >= 0) copy_row(old.rows().row(old_relations[relation]), &rows()(relation, 0));
  }
}

}  // namespace krein
