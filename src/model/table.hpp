#pragma once

#include "comm/route.hpp"
#include "core/groups.hpp"
#include "core/parallel.hpp"
#include "graph/placement.hpp"
#include "model/encoder.hpp"
#include "optim/manifold.hpp"

namespace krein {

/// A free vector for each node, kept and updated by the node's owner. A step reads its own rank's rows where they lie
/// and fetches each other row once; the gradients return by the same route.
class Table final : public Encoder {
 public:
  /// With `bf16`, rows and gradients travel rounded, which halves the traffic, unless they are hyperbolic or short.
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
  View<const float> encode_owned() override;
  void list_tensors(Tensors& tensors) override;
  Matrix<float> finish() override;
  Matrix<float> infer(const Features& features, Convolution* /*graph*/) const override {
    return {features.rows(), shape_.columns()};
  }
  void save(io::Hdf5Writer& file) const override;
  void load(const io::Hdf5Reader& file, Range owned) override;

 private:
  struct Scratch {
    Buffer<const float*> addends;
    Buffer<float> sum;
  };

  bool is_correction() const { return spec_.own_vectors != OwnVectors::kNone; }

  std::span<float> own_vector(Node slot) const {
    return {values_.data + ((slot - own_slots_.begin) * shape_.width), static_cast<size_t>(shape_.width)};
  }

  /// Members are the step's slots and then the rows that other ranks asked for.
  const float* gradient_of(Index member) const {
    return member < d_rows_.rows ? &d_rows_(member, 0) : &served_(member - d_rows_.rows, 0);
  }
  void sum_gradients(const Groups& groups, Index group, Scratch& scratch, std::span<float> sum) const;

  /// Calls `move(rows, arrivals)` with both in the type that they travel in.
  template <class Move>
  void exchange(View<const float> rows, View<float> arrivals, const Move& move);

  /// Moves the rows to their places, or home, unless they are there.
  void set_placed(bool placed);

  Comm comm_;
  EncoderSpec spec_;
  OutputShape shape_;
  Manifold manifold_;
  bool travels_rounded_;

  const Placement* placement_ = nullptr;
  bool is_placed_ = false;
  Index first_at_home_ = 0;
  Partition partition_;  ///< of the slots
  Range own_slots_;
  Matrix<float> values_;    ///< owned nodes by shape.columns()
  Matrix<float> memories_;  ///< owned nodes by sides: the optimizer's

  std::span<const Node> slots_;
  View<const float> d_rows_;
  Groups remote_;
  Groups own_;
  Route route_;
  Buffer<Node> asked_;
  Matrix<float> fetched_;  ///< remote rows, and later their gradients
  Matrix<float> served_;   ///< the rows in `asked_`, and later their gradients
  Matrix<Bf16> leaving_;
  Matrix<Bf16> arriving_;
  PerThread<Scratch> scratch_;
};

}  // namespace krein
