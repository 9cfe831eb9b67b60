#pragma once

#include <string_view>

#include "comm/comm.hpp"

namespace krein {

/// The life of one process of a job. MPI starts only under a launcher, since starting it takes 0.3 s.
class Job {
 public:
  Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  const Comm& comm() const { return comm_; }

  /// Fails if a launcher started several copies that MPI did not join up.
  void require_joined() const;

  /// Prints the message of the lowest failing rank, once. Returns if all ranks are failing; otherwise it ends the
  /// whole job with `status`, since the others may be waiting for this one.
  void report_failure(std::string_view message, int status) const;

 private:
  bool launched_;
  Comm comm_;
};

/// This rank's share of the cores that it may run on, or `OMP_NUM_THREADS`.
int available_cores(const Comm& comm);

}  // namespace krein
