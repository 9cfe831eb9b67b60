#pragma once

#include <functional>
#include <list>

#include "io/arrays.hpp"
#include "krein/requests.hpp"
#include "run/new_nodes.hpp"

// What a question is about, from a file or from arrays. Calls that take a `Comm` are collective.
namespace krein::query {

template <class Arrays>
bool is_given(const Source<Arrays>& source) {
  return source.index() != 0 || !std::get<Path>(source).empty();
}
inline bool is_given(const NewNodeInput& input) { return is_given(input.features) || is_given(input.edges); }

/// For messages: the file's name, or what to call the arrays.
template <class Arrays>
std::string name_of(const Source<Arrays>& source, const char* arrays) {
  return source.index() == 0 ? std::get<Path>(source).string() : arrays;
}

/// The text of the first `most` ids.
Strings to_strings(const Ids& ids, size_t most = SIZE_MAX);

/// The caller's arrays as the graph builder takes them, with the views of text that those need.
class GraphViews : public io::GraphArrays {
 public:
  void take(const EdgeArrays& edges);
  void take(const Comm& comm, const FeatureArrays& rows);
  io::IdSpan view(const Ids& ids);

  /// The file, or else these arrays once they have taken the source's.
  io::FileOrArrays given(const Source<EdgeArrays>& source);
  io::FileOrArrays given(const Comm& comm, const Source<FeatureArrays>& source);

 private:
  std::list<std::vector<std::string_view>> texts_;
};

// As those of io/lists.hpp.
void read_ids(const Comm& comm, const Source<Ids>& source, const DataSettings& data,
              const std::function<void(const Strings&)>& visit);
void read_pairs(const Comm& comm, const Source<EdgeArrays>& source, const DataSettings& data,
                const std::function<void(const Ids& sources, const Ids& targets)>& visit);

/// Edges among a model's nodes, in the form of `Dataset::edges`, or of its `triples` if there are relations.
struct ListedEdges {
  SparseRows edges;
  Index unknown = 0;  ///< the rows, over all ranks, that were dropped for an id or a relation that the model lacks
  std::vector<Index> unknown_by_relation;  ///< those among them of each relation that it has
};
ListedEdges read_edges(const Comm& comm, const Source<EdgeArrays>& source, const Model& model);

/// Rows of `dim` features.
Features copy_of(const FeatureArrays& features, Index dim);

}  // namespace krein::query
