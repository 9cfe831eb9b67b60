#include "support/inputs.hpp"

#include <fmt/core.h>

#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_stream.hpp>

#include "io/load.hpp"

namespace krein::test {
namespace {

std::string joined(const std::string& mine) {
  const Buffer<char> all = world().concatenate(mine);
  return {all.begin(), all.end()};
}

}  // namespace

Dataset load(const std::vector<InputFile>& files, std::vector<std::string> assignments) {
  const Scratch scratch;
  for (const InputFile& file : files) {
    assignments.push_back(file.key + "=" + scratch.write(file.name, file.content).string());
  }
  Settings settings = settings_with(assignments);
  return io::load_dataset(world(), settings);
}

std::string refusal(const std::vector<InputFile>& files, const std::vector<std::string>& assignments) {
  return failure_of([&] { load(files, assignments); });
}

std::string gzipped(std::string_view text) {
  std::string packed;
  boost::iostreams::filtering_ostream out;
  out.push(boost::iostreams::gzip_compressor(boost::iostreams::gzip::best_speed));
  out.push(boost::iostreams::back_inserter(packed));
  out << text;
  out.reset();
  return packed;
}

std::string ids_text(const Nodes& nodes) {
  std::string text;
  for (Index row = 0; row < nodes.ids.size(); ++row) (text += nodes.ids[row]) += '|';
  return joined(text);
}

std::string rows_text(const Nodes& nodes, const SparseRows& rows) {
  const std::string all = ids_text(nodes);
  std::vector<std::string> ids;
  for (size_t at = 0; at < all.size(); at += ids.back().size() + 1)
    ids.push_back(all.substr(at, all.find('|', at) - at));
  std::string text;
  for (Index row = 0; row < rows.rows(); ++row) {
    (text += nodes.ids[row]) += ':';
    for (Index entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      text += ids[rows.columns[entry]] + (rows.value(entry) == 1 ? "," : fmt::format("*{},", rows.value(entry)));
    }
    text += '|';
  }
  return joined(text);
}

std::string features_text(const Nodes& nodes, const Features& features) {
  std::string text;
  for (Index row = 0; row < features.rows(); ++row) {
    (text += nodes.ids[row]) += ':';
    features.for_each_nonzero(row, [&](Index column, float value) { text += fmt::format("{}={},", column, value); });
    text += '|';
  }
  return joined(text);
}

}  // namespace krein::test
