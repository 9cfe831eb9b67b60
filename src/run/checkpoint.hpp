#pragma once

#include <optional>

#include "graph/arcs.hpp"
#include "graph/scaling.hpp"
#include "io/hdf5.hpp"
#include "optim/update.hpp"
#include "run/folder.hpp"

// A checkpoint is one HDF5 file with a record and tensors, whose rows are in an order that does not depend on the
// number of ranks. The last one is the state.h5 of the finished run. Everything here is collective.
namespace krein {

/// All of a checkpoint but its tensors. It is the same on every rank, but for `pinned`.
struct RunRecord {
  Settings request;         ///< as the run was first asked for
  Settings settings;        ///< with every choice made
  std::string fingerprint;  ///< JSON: a hash for each part of the data
  Scaling scaling;
  std::string progress;  ///< JSON: the step, the schedule and the early stopping
  std::string metrics;   ///< the rows of metrics.jsonl so far, without a final one
  std::string summary;   ///< the final row, once the run has finished
  double seconds = 0;    ///< over all the jobs that led here
  Buffer<Arc>
      pinned;  ///< this rank's share of the edges that the split left in training because a warm start knew them
};

struct Checkpoint {
  Path file;
  RunRecord record;
  bool is_final = false;
  bool has_results = false;  ///< whether all files of the finished run are intact
};

void write_record(io::Hdf5Writer& file, const RunRecord& record);
void write_tensors(const Comm& comm, io::Hdf5Writer& file, const Tensors& tensors);

/// The latest state that is intact, or none for a run that saved nothing. Fails if all that it saved is damaged.
std::optional<Checkpoint> find_checkpoint(const Comm& comm, RunFolder& folder);

/// Fills each rank's rows of the tensors. The final checkpoint may leave those that are outputs to model.h5.
void read_tensors(const Comm& comm, const Checkpoint& checkpoint, const Tensors& tensors);

}  // namespace krein
