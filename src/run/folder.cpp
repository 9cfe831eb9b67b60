#include "run/folder.hpp"

#include <fstream>

#include "config/config.hpp"
#include "core/error.hpp"
#include "io/file.hpp"

namespace krein {

RunFolder::RunFolder(const Comm& comm, Path folder) : comm_(comm), paths_{std::move(folder)} {
  comm.on_root([&] {
    if (exists(paths_.folder) && !is_empty(paths_.folder)) fail("{} exists and is not empty", paths_.folder.string());
  });
}

void RunFolder::begin(const Settings& settings) const {
  comm_.on_root([&] {
    create_directories(paths_.folder);
    io::write_file(paths_.config(), config::to_yaml(settings));
  });
}

void RunFolder::append_metrics(std::string_view row) const {
  comm_.on_root([&] {
    std::ofstream file(paths_.metrics(), std::ios::app);
    if (!(file << row << '\n' << std::flush)) io::fail_with_errno("write", paths_.metrics());
  });
}

}  // namespace krein
