#pragma once

#include <functional>
#include <optional>

#include "comm/comm.hpp"
#include "run/lock.hpp"
#include "run/manifest.hpp"

// docs/runs.md describes the folder, and docs/storage.md the order of writes that makes a kill at any moment harmless.
namespace krein {

/// The names of a run's files.
struct RunPaths {
  Path folder;

  Path lock() const { return folder / "krein.lock"; }
  Path config() const { return folder / "config.yaml"; }
  Path metrics() const { return folder / "metrics.jsonl"; }
  Path checkpoints() const { return folder / "checkpoints"; }

  /// While a finished run goes on, its results stay in here.
  RunPaths previous() const { return {folder / "previous"}; }

  // A finished run has these.
  Path model() const { return folder / "model.h5"; }
  Path graph() const { return folder / "graph.h5"; }
  Path predictions() const { return folder / "predictions.tsv"; }
  Path embeddings() const { return folder / "embeddings.h5"; }
  Path state() const { return folder / "state.h5"; }
  Path manifest() const { return folder / "manifest.xxh128"; }

  /// What the manifest lists.
  std::vector<Path> results() const { return {model(), state(), graph(), embeddings()}; }
};

/// Fails unless the folder holds a finished run in which this file is intact, and returns its path. Collective.
Path open_run(const Comm& comm, const Path& folder, Path (RunPaths::*file)() const);

/// A run folder that this job alone is writing. Every call but the accessors is collective.
class RunFolder {
 public:
  /// Fails unless the folder is new, empty, or a run that no job is using. It creates nothing yet.
  RunFolder(const Comm& comm, Path folder);

  const RunPaths& paths() const { return paths_; }
  bool was_finished() const { return was_finished_; }
  bool had_checkpoints() const { return !checkpoints_.empty(); }

  /// Whether these files of a finished run are intact. It says so if not.
  bool has_intact(const std::vector<Path>& files) const { return is_intact(paths_.manifest(), files); }

  /// Passes over damaged ones, saying so.
  std::optional<Path> newest_checkpoint();

  /// Keeps the results of a finished run open to queries until it has finished again.
  void keep_results() const;

  /// From here on the run is unfinished. `metrics` replaces metrics.jsonl. Fails unless every rank sees the folder.
  void begin(const Settings& settings, std::string_view metrics);

  void append_metrics(std::string_view rows) const;

  /// Has `write` make a file at the path that it is given. Only once that is on disk does it count, and only then are
  /// all older checkpoints but one removed.
  void add_checkpoint(Index step, const std::function<io::Checksum(const Path&)>& write);

  /// Once the results are written. One checkpoint stays, to rebuild them from, unless it only repeats the last state.
  void finish(const std::vector<WrittenFile>& results, bool drops_newest) const;

 private:
  Path previous() const { return checkpoints_.empty() ? Path() : checkpoints_.back(); }
  bool is_intact(const Path& manifest, const std::vector<Path>& files) const;

  Comm comm_;
  RunPaths paths_;
  std::optional<RunLock> lock_;  ///< on the root
  bool was_finished_ = false;
  std::vector<Path> checkpoints_;  ///< not known to be damaged, oldest first
  Index last_number_ = 0;
};

}  // namespace krein
