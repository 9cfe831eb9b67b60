#pragma once

#include <cassert>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/types.hpp"

// The values of all settings. Each one's key, default, bounds and meaning are declared in config/schema.cpp.
namespace krein {

using Path = std::filesystem::path;

/// A setting that is chosen from the data unless the user gives it.
template <class T>
class Auto {
 public:
  using Value = T;

  Auto& operator=(T value) {
    value_ = std::move(value);
    is_set_ = true;
    return *this;
  }

  bool is_set() const { return is_set_; }
  bool is(const T& value) const { return is_set_ && value_ == value; }

  /// Takes this value unless it has one.
  void otherwise(T value) {
    if (!is_set_) *this = std::move(value);
  }

  const T& operator*() const {
    assert(is_set_);
    return value_;
  }
  const T* operator->() const { return &**this; }

 private:
  T value_{};
  bool is_set_ = false;
};

struct DataSettings {
  Path edges;
  Path features;
  Path labels;
  Path nodes;
  Auto<bool> directed;
  bool bipartite{};
  bool ancestors{};
  Auto<bool> weighted;
  Auto<std::string> scaling;

  Auto<std::string> format;
  std::string columns;
  Auto<bool> header;
  Auto<std::string> delimiter;
  Auto<std::string> decimal;
  Auto<bool> comments;

  Auto<std::string> feature_format;
  Auto<std::string> feature_ids;
  std::string feature_columns;
  Auto<bool> feature_header;
  Auto<Index> first_row;
  Auto<Index> first_index;
  double missing_features{};

  std::string label_columns;
  Auto<bool> label_header;
};

struct SplitSettings {
  Auto<std::string> kind;
  Path file;
  Auto<double> valid;
  Auto<double> test;
  Auto<bool> rejoin;
};

struct ModelSettings {
  Auto<std::string> encoder;
  Auto<std::string> similarity;
  Auto<Index> dim;
  Auto<std::vector<Index>> hidden;
  Auto<double> dropout;
  Auto<double> input_dropout;
  double negative_share{};
  Auto<bool> context;
};

struct LossSettings {
  Auto<std::string> kind;
  Auto<double> negative_weight;
  Auto<double> scale;
  double label_weight{};
};

struct SampleSettings {
  Auto<Index> batch;
  Auto<Index> negatives;
  Auto<Index> group;
  Auto<double> power;
  Auto<bool> exclude_neighbors;
  Auto<double> balance;
};

struct WalkSettings {
  Auto<Index> length;
  Auto<Index> window;
  double p{};
  double q{};
  bool hierarchical{};
};

struct TrainSettings {
  Auto<Index> steps;
  Auto<double> passes;
  Auto<double> rate;
  Auto<double> weight_decay;
  Auto<double> warmup;
  Auto<double> cooldown;
  Auto<std::string> precision;
};

struct ValidateSettings {
  Auto<Index> every;
  Index patience{};
  Auto<Index> queries;
  Auto<std::string> metric;
};

struct EvaluateSettings {
  Auto<Index> queries;
};

struct CheckpointSettings {
  Auto<double> seconds;
  Index steps{};
};

struct WarmStartSettings {
  Path from;
  bool freeze{};
};

struct SolveSettings {
  Auto<double> tolerance;
  Index iterations{};
  Auto<Index> rank;
};

struct PropagateSettings {
  std::string kind;
  double alpha{};
};

struct Settings {
  std::string method;
  Index seed{};
  Auto<Index> threads;
  DataSettings data;
  SplitSettings split;
  ModelSettings model;
  LossSettings loss;
  SampleSettings sample;
  WalkSettings walk;
  TrainSettings train;
  ValidateSettings validate;
  EvaluateSettings evaluate;
  CheckpointSettings checkpoint;
  WarmStartSettings warm_start;
  SolveSettings solve;
  PropagateSettings propagate;

  bool walks() const { return method == "deepwalk" || method == "node2vec"; }

  /// Edges, or positions of walks.
  Index samples_per_step() const { return *sample.batch * (walks() ? *walk.length : 1); }

  /// Whether the method trains by steps; the others are solved directly.
  bool takes_steps() const { return method == "link" || walks(); }
};

}  // namespace krein
