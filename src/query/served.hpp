#pragma once

#include <map>
#include <mutex>

#include "krein/input.hpp"
#include "rank/ranking.hpp"
#include "run/model.hpp"

namespace krein::query {

class IdTables;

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

  IdTables& id_tables() const { return *id_tables_; }

  /// Writes a finished run without the state of its training.
  void save(const Path& to, std::string_view history) const;

  /// Whether a request with this `by` is for the ranker, and not for the vectors alone.
  bool uses_ranker(std::string_view by) const;

  std::shared_ptr<const Paths> paths() const;
  const Ranking& ranking() const;

 private:
  mutable std::recursive_mutex reading_;
  mutable std::optional<KnownGraph> graph_;
  mutable std::shared_ptr<const Paths> paths_;
  mutable std::unique_ptr<PairFeaturizer> featurizer_;
  mutable std::optional<Ranking> ranking_;
  std::shared_ptr<IdTables> id_tables_;
};

}  // namespace krein::query
