#include "run/checkpoint.hpp"

#include <array>

#include "config/config.hpp"
#include "core/error.hpp"
#include "io/scaling_file.hpp"
#include "plan/plan.hpp"
#include "run/format.hpp"

namespace krein {
namespace {

std::string name_in_file(const Tensor& tensor) { return "tensors/" + tensor.name; }

RunRecord read_record(const Comm& comm, const Path& path) {
  RunRecord record;
  comm.agree([&] {
    const io::Hdf5Reader file(path);
    record = {.request = read_settings(file, "request"),
              .settings = read_settings(file, "config"),
              .fingerprint = file.read_text("fingerprint"),
              .scaling = io::read_scaling(file),
              .progress = file.read_text("progress"),
              .metrics = file.read_text("metrics"),
              .summary = file.read_text("summary"),
              .seconds = file.read_list<double>("seconds").at(0)};
    if (!file.has("pinned")) return;
    const Range share = Partition::even(comm, file.rows("pinned/sources")).owned();
    std::ranges::transform(file.read_list<Node>("pinned/sources", share), file.read_list<Node>("pinned/targets", share),
                           std::back_inserter(record.pinned), [](Node source, Node target) {
                             return Arc{source, target};
                           });
  });
  return record;
}

std::optional<Checkpoint> find_final(const Comm& comm, const RunFolder& folder) {
  const RunPaths& paths = folder.paths();
  if (!folder.was_finished() || !folder.has_intact({paths.state()})) return std::nullopt;
  Checkpoint last{paths.state(), read_record(comm, paths.state()), true};
  const Settings& settings = last.record.settings;
  const bool has_model = folder.has_intact({paths.model()});
  if (!has_model && settings.takes_steps() && is_table(settings.model)) return std::nullopt;
  last.has_results = has_model && folder.has_intact({paths.graph(), paths.embeddings()});
  return last;
}

}  // namespace

void write_record(io::Hdf5Writer& file, const RunRecord& record) {
  write_format(file);
  file.write_text("request", config::to_yaml(record.request));
  file.write_text("config", config::to_yaml(record.settings));
  file.write_text("fingerprint", record.fingerprint);
  io::write_scaling(file, record.scaling);
  file.write_text("progress", record.progress);
  file.write_text("metrics", record.metrics);
  file.write_text("summary", record.summary);
  file.write_root_list<double>("seconds", std::array{record.seconds});
  if (record.settings.warm_start.from.empty()) return;
  file.write_list<Node>("pinned/sources", ends_of(record.pinned, &Arc::source));
  file.write_list<Node>("pinned/targets", ends_of(record.pinned, &Arc::target));
}

void write_tensors(const Comm& comm, io::Hdf5Writer& file, const Tensors& tensors) {
  for (const Tensor& tensor : tensors) {
    const bool is_copy = tensor.is_replicated && !comm.is_root();
    file.write_rows<float>(name_in_file(tensor), tensor.rows.slice({0, is_copy ? 0 : tensor.rows.rows}));
  }
}

std::optional<Checkpoint> find_checkpoint(const Comm& comm, RunFolder& folder) {
  if (!folder.was_finished() && !folder.had_checkpoints()) return std::nullopt;
  if (std::optional<Checkpoint> last = find_final(comm, folder)) return last;
  if (const std::optional<Path> file = folder.newest_checkpoint()) return Checkpoint{*file, read_record(comm, *file)};
  fail("{} has no intact checkpoint to go on from; to train anew, remove it or choose another --out",
       folder.paths().folder.string());
}

void read_tensors(const Comm& comm, const Checkpoint& checkpoint, const Tensors& tensors) {
  comm.agree([&] {
    const io::Hdf5Reader file(checkpoint.file);
    for (const Tensor& tensor : tensors) {
      if (tensor.is_optional && !file.has(name_in_file(tensor))) continue;
      if (tensor.is_output && !file.has(name_in_file(tensor))) {
        const RunPaths paths{checkpoint.file.parent_path()};
        io::Hdf5Reader(paths.model()).read_rows("outputs", tensor.first_row, tensor.rows);
      } else {
        file.read_rows(name_in_file(tensor), tensor.first_row, tensor.rows);
      }
    }
  });
}

}  // namespace krein
