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

constexpr std::string_view kWorkbook = "a workbook; save the sheet as CSV";
constexpr std::string_view kPage = "a web page, perhaps saved in place of a download";

constexpr auto kForeign = std::to_array<Foreign>({
    {"MATLAB 5.0 MAT", "",
     "a MATLAB file; convert a matrix with `scipy.io.mmwrite('graph.mtx', scipy.io.loadmat(FILE)[NAME])`"},
    {"MATLAB 7.3 MAT", "", "a MATLAB file of version 7.3; write its matrix as text"},
    {"PAR1\x15", ".parquet", "Parquet; convert it with `pandas.read_parquet(FILE).to_csv('table.csv', index=False)`"},
    {"ARROW1\0"sv, ".feather", "Arrow; convert it with `pandas.read_feather(FILE).to_csv('table.csv', index=False)`"},
    {"\xD0\xCF\x11\xE0", ".xlsx", kWorkbook},
    {"", ".ods", kWorkbook},
    {"PK\x03\x04", "", "a zip archive of several files, or one in a pipe; unpack it, and name the file to read"},
    {"", ".tar", "a tar archive; unpack it, and name the file to read"},
    {"", ".tgz", "a tar archive; unpack it, and name the file to read"},
    {"\x80\x04\x95", ".pkl", "a Python pickle; write what it holds as CSV or GraphML"},
    {"LEDA.GRAPH", "", "LEDA; convert it with `networkx.write_graphml(networkx.read_leda(FILE), 'graph.graphml')`"},
    {"<!DOCTYPE html", "", kPage},
    {"<html", "", kPage},
    {"<?xml", "", "XML, of which only GraphML and GEXF are read, and only as edges"},
    {"", ".json", "JSON, which is read only as features; write edges or labels as CSV"},
    {"\x93NUMPY", "",
     "a NumPy array, which is read only as features; convert a matrix, or a row for each edge, with "
     "`numpy.savetxt('table.txt', numpy.load(FILE), '%.17g')`"},
    {"\x89HDF", "", "HDF5, which is read only from a plain file, as features or as written by `krein convert`"},
    {"version https://git-lfs", "", "a Git LFS pointer, and not the file that it stands for"},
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
  if (head.substr(0, 4).find('\0') != kNotFound)
    fail("{} is binary, or UTF-16 without a byte-order mark; save it as UTF-8", input.name());
}

}  // namespace krein::io
