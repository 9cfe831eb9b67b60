#pragma once

#include <cmath>
#include <memory>
#include <string_view>

#include "core/headroom.hpp"
#include "model/tower.hpp"

namespace krein {

/// Takes the steps of one tower of a model. A back end may work on copies of the weights, which lie on a device.
/// Every call but `flops` is collective.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Draws the step's batch, and moves the weights at this share of the learning rate. Returns as much of this rank's
  /// weighted sum of losses as can be known without waiting for the device.
  virtual double step(Index step, double rate_share) = 0;

  /// Brings the model's weights and its optimizer's state up to date. Returns the losses that no call has returned yet.
  virtual double synchronize() { return 0; }

  /// Sends for what this step needs, as the one before it would have, where messages overlap with computing.
  virtual void look_ahead(Index /*step*/) {}

  /// The rest of the state: what is under way for the next step. A job may do without it, at the cost of other bits.
  virtual void list_ahead(Tensors& /*tensors*/) {}

  /// The model's weights, or its optimizer's state, have been written to.
  virtual void weights_changed() {}

  /// Held-out edges or nodes have joined the dataset.
  virtual void dataset_changed() = 0;

  /// Of this rank's products so far.
  virtual double flops() const = 0;

  /// The time that this rank has spent drawing batches, apart from messages.
  virtual double sampling_seconds() const { return 0; }
};

/// For a tower that has begun, on a device that the `device` setting names. All arguments stay in use. `spare` is the
/// memory that the run's footprint leaves. Collective.
std::unique_ptr<Backend> make_backend(const Comm& comm, std::string_view device, Tower& tower, const Dataset& dataset,
                                      const Placement* placement = nullptr, Headroom spare = {INFINITY, INFINITY});

}  // namespace krein
