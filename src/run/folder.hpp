#pragma once

#include "comm/comm.hpp"
#include "core/settings.hpp"

namespace krein {

/// The names of a run's files.
struct RunPaths {
  Path folder;

  Path config() const { return folder / "config.yaml"; }
  Path metrics() const { return folder / "metrics.jsonl"; }
  Path model() const { return folder / "model.h5"; }
  Path graph() const { return folder / "graph.h5"; }
  Path predictions() const { return folder / "predictions.tsv"; }
  Path embeddings() const { return folder / "embeddings.h5"; }
};

/// A run folder that is being written. Every call is collective.
class RunFolder {
 public:
  /// Fails unless the folder is new or empty, and creates nothing yet.
  RunFolder(const Comm& comm, Path folder);

  const RunPaths& paths() const { return paths_; }

  void begin(const Settings& settings) const;
  void append_metrics(std::string_view row) const;

 private:
  Comm comm_;
  RunPaths paths_;
};

}  // namespace krein
