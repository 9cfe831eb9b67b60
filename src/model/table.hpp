#pragma once

#include "core/lookahead.hpp"
#include "core/parallel.hpp"
#include "graph/order.hpp"
#include "graph/placement.hpp"
#include "kernel/packing.hpp"
#include "model/encoder.hpp"
#include "optim/manifold.hpp"

namespace krein {

/// A free vector for each node, kept and updated by the node's owner. A step reads its own rank's rows where they lie
/// and fetches each other row once; the gradients return the same way, while the rows that need none of them move.
///
/// The rows of an expected step are sent at the start of the step before it, and so lack one update.
class Table final : public Encoder {
 public:
  /// Rows and gradients travel in `wire_bits`, unless they are hyperbolic or short.
  /// With `own_vectors` it is a correction to a network: it starts at zero, and stays so for the other nodes.
  Table(const Comm& comm, EncoderSpec spec, OutputShape shape, Manifold manifold);

  /// In fewer dimensions a model needs the digits, and the rows are cheap anyway.
  static constexpr Index kLeastRoundedWidth = 32;

  void add_footprint(const Workload& work, Footprint& need) const override;

  /// The rows go to their places for a step, and home to be looked at.
  void begin(const Dataset& dataset, const Placement* placement) override;

  /// Rows are matched by id; those of new nodes stay as they are.
  void inherit(const Encoder& old, const Heritage& heritage) override;

  void forward(Index step, std::span<const Node> slots, std::span<const float*> rows) override;
  void backward(View<const float> d_rows) override;
  void update(Index step, double rate_share) override;
  void expect(std::span<const Node> slots) override;
  void forget() override;
  void list_ahead(Tensors& tensors) override;
  View<const float> encode_owned() override;
  void list_tensors(Tensors& tensors) override;
  Matrix<float> finish() override;
  Matrix<float> infer(const Features& features, Convolution* /*graph*/) const override {
    return {features.rows(), shape_.columns()};
  }
  void save(io::Hdf5Writer& file) const override;
  void load(const io::Hdf5Reader& file, Range owned) override;

 private:
  /// The other ranks' rows for one step.
  struct Delivery {
    explicit Delivery(const Comm& comm) : order(comm), rows(comm) {}

    Order order;
    Exchange rows;
    bool is_served = false;
    bool is_unpacked = false;
  };

  std::string name() const;
  bool is_correction() const { return spec_.own_vectors != OwnVectors::kNone; }

  std::span<float> own_vector(Node slot) const {
    return {values_.data + ((slot - own_slots_.begin) * shape_.width), static_cast<size_t>(shape_.width)};
  }

  void serve(Delivery& delivery);
  void unpack(Delivery& delivery);

  /// The sum of a group's gradients, in `room` if it has several. Members past the step's slots are among the
  /// `returned`.
  const float* sum_gradients(auto loops, const Distinct& groups, Index group, const std::byte* returned,
                             float* room) const;
  /// Calls `visit(loops, group, gradient)` for each of some groups, on all threads.
  void each_gradient(const Distinct& groups, Range some, const std::byte* returned, const auto& visit);
  void descend(const Update& update, Range groups, const std::byte* returned);

  /// Moves the rows to their places, or home, unless they are there.
  void set_placed(bool placed);

  Comm comm_;
  EncoderSpec spec_;
  OutputShape shape_;
  Manifold manifold_;
  kernel::Packing packing_;
  Index row_bytes_;  ///< on the wire

  const Placement* placement_ = nullptr;
  bool is_placed_ = false;
  Index first_at_home_ = 0;
  Partition partition_;  ///< of the slots
  Range own_slots_;
  Matrix<float> values_;    ///< owned nodes by shape.columns()
  Matrix<float> memories_;  ///< owned nodes by sides: the optimizer's

  std::span<const Node> slots_;
  View<const float> d_rows_;
  Lookahead<Delivery> coming_;
  Matrix<float> fetched_;  ///< for the first of those
  Exchange gradients_;
  Distinct own_;  ///< this rank's rows in the step: first those that no other rank asked for
  PerThread<Matrix<float>> sums_;
};

}  // namespace krein
