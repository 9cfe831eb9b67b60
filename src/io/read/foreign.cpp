// Files that Krein does not read, and what to do about each.
#include <algorithm>
#include <array>

#include "io/read/table.hpp"

namespace krein::io {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view magic;
  std::string_view extension;
  std::string_view advice;
};

constexpr std::string_view kMatlab =
    "a MATLAB file; convert a matrix with `scipy.io.mmwrite('graph.mtx', scipy.io.loadmat(FILE)[NAME])`";
constexpr std::string_view kUtf16 = "UTF-16 text; save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`";
constexpr std::string_view kGml =
    "GML; convert it with `networkx.write_graphml(networkx.read_gml(FILE), 'graph.graphml')`";
constexpr std::string_view kWorkbook = "a workbook; save the sheet as CSV";

constexpr auto kForeign = std::to_array<Foreign>({
    {"\xFF\xFE", "", kUtf16},
    {"\xFE\xFF", "", kUtf16},
    {"graph [", ".gml", kGml},
    {"graph\n[", "", kGml},
    {"Creator \"", "", kGml},
    {"MATLAB 5.0 MAT", "", kMatlab},
    {"MATLAB 7.3 MAT", "", kMatlab},
    {"PAR1\x15", ".parquet", "Parquet; convert it with `pandas.read_parquet(FILE).to_csv('table.csv', index=False)`"},
    {"ARROW1\0"sv, ".feather", "Arrow; convert it with `pandas.read_feather(FILE).to_csv('table.csv', index=False)`"},
    {"\xD0\xCF\x11\xE0", ".xlsx", kWorkbook},
    {"", ".ods", kWorkbook},
    {"", ".npz", "a NumPy archive; save one array with `numpy.save`, or a sparse one with `scipy.io.mmwrite`"},
    {"PK\x03\x04", "", "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
    {"BZh91AY", ".bz2", "packed with bzip2; pipe it in with `bzcat FILE | krein ... --edges -`, or unpack it"},
    {"\xFD\x37zXZ", "", "packed with xz; pipe it in with `xzcat FILE | krein ... --edges -`, or unpack it"},
    {"\x28\xB5\x2F\xFD", "", "packed with zstd; pipe it in with `zstdcat FILE | krein ... --edges -`, or unpack it"},
    {"", ".tar", "a tar archive; unpack it"},
    {"\x80\x04\x95", ".pkl", "a Python pickle; write it as CSV, or a graph with `networkx.write_graphml`"},
    {"*Vertices", "", "Pajek; convert it with `networkx.write_graphml(networkx.read_pajek(FILE), 'graph.graphml')`"},
    {"*vertices", "", "Pajek; convert it with `networkx.write_graphml(networkx.read_pajek(FILE), 'graph.graphml')`"},
    {"<gexf", ".gexf", "GEXF; convert it with `networkx.write_graphml(networkx.read_gexf(FILE), 'graph.graphml')`"},
    {"<!DOCTYPE html", "", "a web page, perhaps saved in place of a download"},
    {"<html", "", "a web page, perhaps saved in place of a download"},
    {"<?xml", "", "XML, of which only GraphML is read, and only as edges"},
    {"", ".json", "JSON, which is read only as features; write edges or labels as CSV"},
    {"\x93NUMPY", "", "a NumPy array, which is read only as features; write it as text with `numpy.savetxt`"},
    {"\x89HDF", "", "HDF5, which is read only from a plain file, as features or as written by `krein convert`"},
    {"version https://git-lfs", "", "a Git LFS pointer; fetch the file itself with `git lfs pull`"},
});

}  // namespace

void require_text(const Input& input) {
  const std::string_view head = input.head();
  const std::string extension = input.extension();
  for (const Foreign& foreign : kForeign) {
    if ((!foreign.magic.empty() && head.starts_with(foreign.magic)) ||
        (!extension.empty() && extension == foreign.extension)) {
      fail("{} is {}", input.name(), foreign.advice);
    }
  }
  if (head.substr(0, 4).find('\0') != std::string_view::npos) fail("{} is binary, or {}", input.name(), kUtf16);
  const std::string_view line = trimmed(head.substr(0, head.find('\n')));
  if (line.find('\r') != std::string_view::npos && line.find('\0') == std::string_view::npos) {
    fail("{} ends its lines with a carriage return alone; convert it with `tr '\\r' '\\n'`", input.name());
  }
}

}  // namespace krein::io
