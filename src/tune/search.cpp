#include "tune/search.hpp"

#include <cmath>
#include <fstream>
#include <numeric>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "io/file.hpp"
#include "io/ordered_text.hpp"
#include "train/divergence.hpp"
#include "train/pipeline.hpp"
#include "tune/data_cache.hpp"

namespace krein::tune {
namespace {

using Assignments = std::vector<config::Assignment>;

std::string keys_of(const Assignments& assignments) {
  std::string cells;
  for (const config::Assignment& assignment : assignments) cells += assignment.key + "\t";
  return cells;
}

std::string values_of(const Assignments& assignments) {
  std::string cells;
  for (const config::Assignment& assignment : assignments) cells.append(io::as_cell(assignment.items[0])) += "\t";
  return cells;
}

std::string describe(const Assignments& assignments) {
  std::string text;
  for (const config::Assignment& each : assignments) text += fmt::format(" {}={}", each.key, each.items[0]);
  return text;
}

Path name_of(Settings settings) {
  settings.threads = Auto<Index>();
  settings.device = Auto<std::string>();
  std::uint64_t hash = 0;
  for (const unsigned char byte : config::to_yaml(settings)) hash = mix(hash + byte);
  return fmt::format("runs/{:016x}", hash);
}

/// One metric over a point's repeats. It is NaN for a run that diverged or has no such set.
struct Sample {
  std::vector<double> values;

  double count() const { return static_cast<double>(values.size()); }
  double mean() const { return std::accumulate(values.begin(), values.end(), 0.0) / count(); }

  double deviation() const {
    double squares = 0;
    for (const double value : values) squares += std::pow(value - mean(), 2);
    return values.size() > 1 ? std::sqrt(squares / (count() - 1)) : NAN;
  }
};

struct Result {
  Index point;
  Sample valid;
  Sample test;
};

class GridSearch {
 public:
  GridSearch(const Comm& comm, const Grid& grid, Path folder, DataCache::Loader load)
      : comm_(comm), grid_(grid), folder_(std::move(folder)), data_(std::move(load)) {}

  std::string run() {
    comm_.on_root([&] {
      if (exists(folder_) && !is_empty(folder_) && !exists(folder_ / "krein.tune"))
        fail("{} is not empty and is not a search; choose another --out", folder_.string());
    });
    std::vector<Result> results;
    for (Index point = 0; point < grid_.points(); ++point) {
      results.push_back({point});
      for (Index repeat = 0; repeat < grid_.repeats(); ++repeat) try_out(results.back(), repeat);
    }
    std::ranges::stable_sort(results, {}, [&](const Result& result) { return loss_of(result); });
    if (std::isinf(loss_of(results[0]))) fail("every point of the grid had a run that diverged; lower train.rate");

    std::string table = tabulate(results);
    comm_.on_root([&] {
      const std::string keys = keys_of(grid_.point(0)) + keys_of(grid_.repeat(0));
      io::write_file(folder_ / "runs.tsv", fmt::format("{0}valid_{1}\ttest_{1}\trun\n{2}", keys, *metric_, runs_));
      io::write_file(folder_ / "results.tsv", table);
      io::write_file(folder_ / "best.yaml", config::to_yaml(grid_.settings(results[0].point)));
    });
    note("Best on validation:{}. Its settings are in {}", describe(grid_.point(results[0].point)),
         (folder_ / "best.yaml").string());
    return table;
  }

 private:
  void try_out(Result& result, Index repeat) {
    const Assignments choices = grid_.point(result.point);
    note("Run {} of {}:{}{}", (result.point * grid_.repeats()) + repeat + 1, grid_.points() * grid_.repeats(),
         describe(choices), describe(grid_.repeat(repeat)));
    const Settings settings = grid_.trial(result.point, repeat);
    const std::map<std::string, Metrics> metrics = measure(settings);
    const auto value_on = [&](const std::string& role) {
      const bool has_it = metrics.contains(role) && metrics.at(role).values.contains(*metric_);
      return has_it ? metrics.at(role).values.at(*metric_) : NAN;
    };
    result.valid.values.push_back(value_on("valid"));
    result.test.values.push_back(value_on("test"));
    runs_ += fmt::format("{}{}{:.6g}\t{:.6g}\t{}\n", values_of(choices), values_of(grid_.repeat(repeat)),
                         value_on("valid"), value_on("test"), name_of(settings).string());
  }

  /// None if the run diverges.
  std::map<std::string, Metrics> measure(Settings settings) {
    const Path path = folder_ / name_of(settings);
    Dataset dataset = data_.load(comm_, settings);
    comm_.on_root([&] {
      // The mark comes before all else, and in one call, so that a kill leaves a search or an empty folder.
      io::make_folder(folder_);
      if (!std::ofstream(folder_ / "krein.tune")) io::fail_with_errno("write", folder_ / "krein.tune");
      io::sync(folder_);
      io::make_folder(path.parent_path());
    });
    try {
      Outcome outcome = train(comm_, std::move(settings), std::move(dataset), path);
      const Settings& chosen = outcome.model.settings;
      metric_.otherwise(chosen.validate.metric.is_set() ? *chosen.validate.metric : "mrr");  // solvers choose none
      held_out_.otherwise(*chosen.split.kind);
      if (!held_out_.is(*chosen.split.kind))
        fail("some runs hold out nodes and others edges, so they cannot be compared; set split.kind");
      if (!outcome.metrics.contains("valid") || !outcome.metrics.at("valid").values.contains(*metric_))
        fail("{} measured no {} on validation; hold out more, or set validate.metric", path.string(), *metric_);
      return std::move(outcome.metrics);
    } catch (const Divergence& divergence) {
      note("{}", divergence.what());
      return {};
    }
  }

  double loss_of(const Result& result) const {
    const double mean = result.valid.mean();
    if (std::isnan(mean)) return INFINITY;
    return Metrics::higher_is_better(*metric_) ? -mean : mean;
  }

  std::string tabulate(const std::vector<Result>& results) const {
    const bool has_test = !std::isnan(results[0].test.mean());
    std::string table = keys_of(grid_.point(0)) + fmt::format("runs\tvalid_{}\tvalid_sd", *metric_);
    table += has_test ? fmt::format("\ttest_{}\ttest_sd\n", *metric_) : "\n";
    const auto cells = [](const Sample& s) { return fmt::format("\t{:.6g}\t{:.3g}", s.mean(), s.deviation()); };
    for (const Result& result : results) {
      table += fmt::format("{}{}{}{}\n", values_of(grid_.point(result.point)), grid_.repeats(), cells(result.valid),
                           has_test ? cells(result.test) : "");
    }
    return table;
  }

  const Comm& comm_;
  const Grid& grid_;
  Path folder_;
  DataCache data_;
  Auto<std::string> metric_;    ///< the first run's
  Auto<std::string> held_out_;  ///< its `split.kind`
  std::string runs_;
};

}  // namespace

std::string search(const Comm& comm, const Grid& grid, const Path& folder, const DataCache::Loader& load) {
  return GridSearch(comm, grid, folder, load).run();
}

}  // namespace krein::tune
