#include "run/folder.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

#include "config/config.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "io/file.hpp"

namespace krein {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStep = "-step-";

bool is_run(const RunPaths& paths) { return exists(paths.lock()) || exists(paths.manifest()); }

Path manifest_of(Path checkpoint) { return checkpoint.replace_extension(".xxh128"); }

/// Checkpoints are named NUMBER-step-STEP, and numbered as they are written. 0 for any other file.
Index number_of(const Path& file) {
  const std::string name = file.filename();
  Index number = 0;
  const char* end = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
  return std::string_view(end).starts_with(kStep) ? number : 0;
}

/// All that belongs to checkpoints, complete or not, oldest first.
std::vector<Path> checkpoint_files(const RunPaths& paths) {
  std::vector<Path> files;
  if (exists(paths.checkpoints())) files.assign(fs::directory_iterator(paths.checkpoints()), {});
  std::erase_if(files, [](const Path& file) { return number_of(file) <= 0; });
  std::ranges::sort(files, {}, number_of);
  return files;
}

/// What a killed job was in the middle of writing. It may be what filled the disk.
void remove_drafts(const RunPaths& paths) {
  std::vector<Path> own = paths.results();
  own.insert(own.end(), {paths.config(), paths.metrics(), paths.predictions(), paths.manifest()});
  for (const Path& file : std::vector<Path>(fs::directory_iterator(paths.folder), {})) {
    const Path target = paths.folder / file.stem().stem();
    if (file.extension() == io::kDraftSuffix && std::ranges::find(own, target) != own.end()) remove(file);
  }
  for (const Path& file : checkpoint_files(paths)) {
    if (file.extension() == io::kDraftSuffix) remove(file);
  }
}

void keep_checkpoints(const RunPaths& paths, const std::vector<Path>& kept) {
  for (const Path& file : checkpoint_files(paths)) {
    if (std::ranges::find(kept, number_of(file), number_of) != kept.end()) continue;
    remove(manifest_of(file));
    remove(file);
  }
}

}  // namespace

Path open_run(const Comm& comm, const Path& folder, Path (RunPaths::*file)() const) {
  RunPaths paths{folder};
  if (comm.any(comm.is_root() && !exists(paths.manifest()) && exists(paths.previous().manifest()))) {
    if (file == &RunPaths::model)
      note("{} has been trained further but has not finished; this is its last finished model", folder.string());
    paths = paths.previous();
  }
  comm.on_root([&] {
    if (!is_run(paths)) fail("{} is not a run folder; give the --out of a krein train", folder.string());
    if (!exists(paths.manifest())) {
      fail("the run in {} has not finished; unless it is still training, repeat its krein train to resume it",
           folder.string());
    }
  });
  if (const auto damage = find_damage(comm, paths.manifest(), {(paths.*file)()}))
    fail("{}; repeat the run's krein train to rebuild it from a checkpoint", *damage);
  return (paths.*file)();
}

RunFolder::RunFolder(const Comm& comm, Path folder) : comm_(comm), paths_{std::move(folder)} {
  std::string names;
  comm.on_root([&] {
    if (exists(paths_.folder) && !is_directory(paths_.folder)) fail("{} is not a folder", paths_.folder.string());
    if (!exists(paths_.folder) || is_empty(paths_.folder)) return;
    if (!is_run(paths_)) fail("{} is not empty and is not a run; choose another --out", paths_.folder.string());
    lock_.emplace(paths_.lock(), false);
    remove_drafts(paths_);
    was_finished_ = exists(paths_.manifest());
    for (const Path& file : checkpoint_files(paths_)) {
      if (file == manifest_of(file)) names += file.stem().string() + ".h5/";
    }
  });
  was_finished_ = comm.any(was_finished_);
  comm.broadcast(names);
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, '/');) checkpoints_.push_back(paths_.checkpoints() / name);
  if (had_checkpoints()) last_number_ = number_of(checkpoints_.back());
}

bool RunFolder::is_intact(const Path& manifest, const std::vector<Path>& files) const {
  const std::optional<std::string> damage = find_damage(comm_, manifest, files);
  if (damage) note("{}", *damage);
  return !damage;
}

std::optional<Path> RunFolder::newest_checkpoint() {
  for (; !checkpoints_.empty(); checkpoints_.pop_back()) {
    if (is_intact(manifest_of(checkpoints_.back()), {checkpoints_.back()})) return checkpoints_.back();
    if (checkpoints_.size() > 1) note("falling back to the checkpoint before it");
  }
  return std::nullopt;
}

void RunFolder::keep_results() const {
  comm_.on_root([&] {
    const RunPaths kept = paths_.previous();
    remove_all(kept.folder);
    io::make_folder(kept.folder);
    std::vector<Path> files = paths_.results();
    files.push_back(paths_.manifest());
    // Results are only ever replaced by renaming, so a second name keeps them. Some file systems have none to give.
    for (const Path& file : files) {
      std::error_code refused;
      create_hard_link(file, kept.folder / file.filename(), refused);
      if (refused) copy_file(file, kept.folder / file.filename());
    }
    io::sync(kept.folder);
  });
}

void RunFolder::begin(const Settings& settings, std::string_view metrics) {
  std::string config = config::to_yaml(settings);
  comm_.broadcast(config);
  comm_.on_root([&] {
    if (!lock_) {
      io::make_folder(paths_.folder);
      lock_.emplace(paths_.lock(), true);
    }
    if (remove(paths_.manifest())) io::sync(paths_.folder);
    io::write_file(paths_.config(), config);
    io::write_file(paths_.metrics(), metrics);
  });
  comm_.agree([&] {
    if (exists(paths_.config()) && io::read_file(paths_.config(), std::ssize(config)) == config) return;
    fail("rank {} does not see {} as rank 0 does; a run must be on a file system that all hosts share", comm_.rank(),
         paths_.folder.string());
  });
}

void RunFolder::append_metrics(std::string_view rows) const {
  comm_.on_root([&] {
    std::ofstream file(paths_.metrics(), std::ios::app);
    if (!(file << rows << std::flush)) io::fail_with_errno("write", paths_.metrics());
  });
}

void RunFolder::add_checkpoint(Index step, const std::function<io::Checksum(const Path&)>& write) {
  const Path added = paths_.checkpoints() / fmt::format("{:04}{}{}.h5", ++last_number_, kStep, step);
  comm_.on_root([&] { io::make_folder(paths_.checkpoints()); });
  const io::Checksum checksum = write(added);
  checkpoints_ = {previous(), added};
  comm_.on_root([&] {
    write_manifest(manifest_of(added), {{added, checksum}});
    keep_checkpoints(paths_, checkpoints_);
  });
}

void RunFolder::finish(const std::vector<WrittenFile>& results, bool drops_newest) const {
  comm_.on_root([&] {
    io::sync(paths_.metrics());
    write_manifest(paths_.manifest(), results);
    keep_checkpoints(paths_, {drops_newest ? checkpoints_.front() : previous()});
    remove_all(paths_.previous().folder);
  });
}

}  // namespace krein
