#include "eval/protocol.hpp"

#include "core/random.hpp"

namespace krein {
namespace {

template <class Asked, class Exists>
Question pose(const Comm& comm, const Protocol& protocol, const Nodes& nodes, Question question, Index most_queries,
              const Asked& asked, const Exists& exists) {
  for (Node row = 0; row < nodes.owned().size(); ++row) {
    const bool is_target = nodes.targets().contains(nodes.owned().begin + row);
    const bool is_source = nodes.sources().contains(nodes.owned().begin + row);
    if (is_source && asked(row) && question.wanted->degree(row) > 0) question.queries.push_back(row);
    if (is_target && exists(row)) question.candidates.push_back(row);
  }
  const Partition all(comm, std::ssize(question.queries));
  question.sampled = all.total() > most_queries;
  if (question.sampled) {
    const Permutation shuffled(all.total(), Random(protocol.seed, Purpose::kQueries));
    Buffer<Node> sample;
    for (Index i = 0; i < all.owned().size(); ++i) {
      if (shuffled(all.owned().begin + i) < most_queries) sample.push_back(question.queries[i]);
    }
    question.queries = std::move(sample);
  }
  question.measures_error = protocol.measures_error;
  return question;
}

}  // namespace

Question question_for(const Comm& comm, const Protocol& protocol, const Dataset& dataset, const HeldOut& held,
                      Role role, Index most_queries) {
  std::vector<const SparseRows*> edges{&dataset.edges, &held.valid, &held.test};
  const SparseRows* wanted = edges[static_cast<size_t>(role)];
  edges.resize(static_cast<size_t>(role));
  const bool by_node = protocol.holds_out_nodes;
  return pose(
      comm, protocol, dataset.nodes, {wanted, edges}, most_queries,
      [&](Node row) { return !by_node || dataset.roles[row] == role; },
      [&](Node row) { return dataset.roles[row] <= role; });
}

Question question_for(const Comm& comm, const Protocol& protocol, const Dataset& dataset, const HeldOut& held,
                      const SparseRows& wanted, Index most_queries) {
  const auto always = [](Node /*row*/) { return true; };
  return pose(comm, protocol, dataset.nodes, {&wanted, {&dataset.edges, &held.valid, &held.test}}, most_queries, always,
              always);
}

}  // namespace krein
