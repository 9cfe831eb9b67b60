#pragma once

#include <mutex>

#include <map>
#include "query/id_table.hpp"
#include "rank/ranking.hpp"
#include "run/model.hpp"

namespace krein::query {

/// A run's edges as training left them.
struct KnownGraph {
  Dataset dataset;  ///< with scaled features if the model keeps them, and with any and labels if it has no folder
  HeldOut held;
};

/// A model that answers questions, with what it reads once for all of them. On one rank several threads may ask at
/// once; on more, every call is collective.
class ServedModel {
 public:
  /// Without a `graph`, the folder's is read when it is first needed.
  ServedModel(Comm ranks, Model trained, Path its_folder, DataSettings for_lists, std::optional<KnownGraph> graph = {});

  const Comm comm;
  const Model model;
  const Path folder;
  const DataSettings lists;  ///< how to read lists of ids and pairs, which owe nothing to the training's files

  /// For messages.
  std::string name() const { return folder.empty() ? "the run" : folder.string(); }

  const KnownGraph& graph() const;

  /// The nodes of a list, if all are among these and it is long enough to repay a table of them.
  std::optional<Buffer<Node>> find_quickly(const Ids& ids, Range among) const;

  /// Writes a finished run without the state of its training.
  void save(const Path& to, std::string_view history) const;

  /// Whether a request with this `by` is for the ranker, and not for the vectors alone.
  bool uses_ranker(std::string_view by) const;

  const PairFeaturizer& featurizer() const;
  const Ranking& ranking() const;

 private:
  mutable std::recursive_mutex reading_;
  mutable std::optional<KnownGraph> graph_;
  mutable std::unique_ptr<PairFeaturizer> featurizer_;
  mutable std::optional<Ranking> ranking_;
  mutable std::map<Index, IdTable> tables_;  ///< by their first node
};

}  // namespace krein::query
