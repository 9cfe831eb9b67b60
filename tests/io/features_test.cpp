#include <fmt/core.h>

#include <cmath>

#include "io/hdf5.hpp"
#include "io/load.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

const InputFile kNumbered = edges_file("0 1\n1 2\n");
const InputFile kNamed = edges_file("a b\nb c\n");
const std::string kByNumber = "0:0=1.5,|1:1=2,|2:0=3,1=-4,|";
const std::string kByName = "a:0=1.5,|b:1=2,|c:0=3,1=-4,|";

std::string read(const InputFile& edges, const std::string& text, const std::vector<std::string>& settings = {},
                 const std::string& name = "features.txt") {
  return features_text(load({edges, features_file(text, name)}, settings));
}

std::string refused(const InputFile& edges, const std::string& text, const std::vector<std::string>& settings = {}) {
  return refusal({edges, features_file(text)}, settings);
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string npy(std::string_view type, bool by_column, std::string_view shape, const std::string& values) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                                         by_column ? "True" : "False", shape);
  return "\x93NUMPY\x01" + std::string{0, static_cast<char>(header.size()), 0} + header + values;
}

TEST_CASE("every text format gives the same features") {
  for (const std::string text : {"a 1.5 0\nb 0 2\nc 3 -4", "3 2\nc 3 -4 \na 1.5 0 \nb 0 2 \n",
                                 "Node;x;y\r\na;1,5;0\r\nb;0;2\r\nc;3;-4\r\n", "x,ID,y\n1.5,a,0\n0,b,2\n3,c,-4\n",
                                 ",0,1\na,1.5,False\nb,0,2\nc,3,-4\n", "gene\tx\ty\na\t1.5\t0\nb\t0\t2\nc\t3\t-4\n",
                                 "a 1:1.5\nb 2:2 1:0\nc 1:3 2:-4 # note\n", "id,0,1\na,1.5,0\nid,0,1\nb,0,2\nc,3,-4\n",
                                 "c\t0:3 1:-4\na\t0:1.5\nb\t1:2\n", "a 1.5 0\nb 0 2\na 1.5 0\nc 3 -4\n"}) {
    INFO(text);
    CHECK(read(kNamed, text) == kByName);
    CHECK(read(kNamed, gzipped(text)) == kByName);
  }
  CHECK(read(kNamed, "a 1.5 0 x\nb 0 2 y\nc 3 -4 x\n", {}, "g.content") == kByName);
  CHECK(read(kNumbered, "1.5,0\n0,2\n3,-4\n") == kByNumber);
  CHECK(read(kNumbered, "x,y\n1.5,0\n\n0,2\n3,-4\n") == kByNumber);
  CHECK(read(kNumbered, "2,3,-4\n0,1.5,0\n1,0,2\n") == kByNumber);
  CHECK(read(kNumbered, "%%MatrixMarket matrix array real general\n3 2\n1.5\n0\n3\n0\n2\n-4\n", {"data.first_row=0"}) ==
        kByNumber);
  CHECK(read(edges_file("1 2\n"), "%%MatrixMarket matrix coordinate pattern general\n2 9 1\n2 7\n") == "1:|2:6=1,|");
  CHECK(read(kNamed, R"({"b": [4, 0, 4], "a": [], "c": [1]})") == "a:|b:0=1,4=1,|c:1=1,|");
}

TEST_CASE("GloVe's words may be any punctuation") {
  CHECK(read(edges_file("a b\n"), "a 1 2\n, 3 4\n\" 5 6\n# 7 8\nb 9 1\n") ==
        "\":0=5,1=6,|#:0=7,1=8,|,:0=3,1=4,|a:0=1,1=2,|b:0=9,1=1,|");
}

TEST_CASE("binary formats give the same features") {
  CHECK(read(kNumbered, npy("<f4", false, "3, 2", bytes_of<float>({1.5, 0, 0, 2, 3, -4}))) == kByNumber);
  CHECK(read(kNumbered, npy("<f8", true, "3, 2", bytes_of<double>({1.5, 0, 3, 0, 2, -4}))) == kByNumber);
  CHECK(read(kNumbered, npy("<f2", false, "3, 2", bytes_of<std::uint16_t>({0x3E00, 0, 0, 0x4000, 0x4200, 0xC400}))) ==
        kByNumber);
  CHECK(read(kNumbered, npy("<i8", false, "3,", bytes_of<Index>({-1, 0, 5}))) == "0:0=-1,|1:|2:0=5,|");
  const std::string vectors =
      "3 2\na " + bytes_of<float>({1.5, 0}) + "\nb " + bytes_of<float>({0, 2}) + "c " + bytes_of<float>({3, -4});
  CHECK(read(kNamed, vectors) == kByName);
  CHECK(read(kNamed, gzipped(vectors)) == kByName);
  CHECK_SAYS(refused(kNamed, vectors.substr(0, vectors.size() - 1)), "cut short or damaged in row 3");

  for (const bool with_ids : {false, true}) {
    const Scratch scratch;
    const std::vector<float> values{1.5, 0, 0, 2, 3, -4};
    Strings ids;
    for (const char* id : {"a", "b", "c"}) ids.push_back(id);
    world().on_root([&] {
      io::Hdf5Writer file(Comm(), scratch / "f.h5");
      file.write_rows<float>(with_ids ? "vectors" : "features", {values.data(), 3, 2});
      if (with_ids) file.write_strings("ids", ids);
      file.commit();
    });
    CHECK(features_text(load({with_ids ? kNamed : kNumbered}, {"data.features=" + (scratch / "f.h5").string()})) ==
          (with_ids ? kByName : kByNumber));
  }
}

TEST_CASE("columns of features can be selected") {
  const std::string table = "id,x,town,y\na,1.5,Rome,0\nb,0,Oslo,2\nc,3,,-4\n";
  CHECK_SAYS(refused(kNamed, table),
             "features.txt:2: a feature is 'Rome', expected a finite number; data.feature_columns");
  CHECK(read(kNamed, table, {"data.feature_columns=x,4"}) == kByName);
  CHECK(read(kNamed, "a 1:9 2:1.5\nb 3:2 4:9\nc 2:3 3:-4\n", {"data.feature_columns=2-3"}) == kByName);
  CHECK(read(kNumbered, "5,0\n6,2\n7,0\n", {"data.feature_ids=none"}) == "0:0=5,|1:0=6,1=2,|2:0=7,|");
}

TEST_CASE("features add nodes, and are stored as their density suggests") {
  const Dataset dense = load({kNamed, features_file("a 1 2\nb 1 2\nc 1 2\nd 1 2\n")});
  CHECK(edges_text(dense) == "a:b,|b:a,c,|c:b,|d:|");
  CHECK_FALSE(dense.features.is_sparse);
  const Dataset sparse = load({edges_file("a b\n"), features_file("a 0 0 0 0 0 0 1\nb 0 0 0 0 0 0 0\n")});
  CHECK(sparse.features.is_sparse);
  CHECK(sparse.features.dim == 7);
  CHECK(features_text(sparse) == "a:6=1,|b:|");
}

TEST_CASE("a few nodes may lack features, but not many") {
  CHECK(read(kNamed, "a 1.5 0\nc 3 -4\n") == "a:0=1.5,|b:|c:0=3,1=-4,|");
  const std::string message = refused(kNamed, "A 1 2\nB 1 2\nC 1 2\n");
  CHECK_SAYS(message, "the edges have 'a', 'b', 'c', and the features have 'A', 'B', 'C'");
  CHECK_SAYS(message, "data.missing_features=0.5");
  CHECK(refused(kNamed, "A 1 2\nB 1 2\nC 1 2\n", {"data.missing_features=0.5"}).empty());
  CHECK_SAYS(refused(edges_file("1 2\n2 3\n"), "0.5\n1.5\n2.5\n"), "data.first_row=1");
  CHECK(read(edges_file("1 2\n2 3\n"), "0.5\n1.5\n2.5\n", {"data.first_row=1"}) == "1:0=0.5,|2:0=1.5,|3:0=2.5,|");
  CHECK_SAYS(refused(kNumbered, "0,1\n1.5,0\n0,2\n3,-4\n"), "data.feature_header");
}

TEST_CASE("in a bipartite graph an id on both sides must name its side") {
  const InputFile edges = edges_file("1 1\n1 x\n");
  CHECK_SAYS(refused(edges, "x 1:3\n1 1:1\n", {"data.bipartite=true"}),
             "features.txt:2: '1' is both a source and a target");
  CHECK(read(edges, "source:1 1:1\ntarget:1 1:2\nx 1:3\ntarget:y 1:4\nz 1:5\n", {"data.bipartite=true"}) ==
        "1:0=1,|1:0=2,|x:0=3,|y:0=4,|");
}

TEST_CASE("bad features are refused with their line, and absurd sizes at once") {
  CHECK_SAYS(refused(kNamed, "a 1 2\nb 1 2\nc 1 2\na 1 3\n"), "features.txt:4: 'a' has a second row");
  CHECK_SAYS(refused(kNamed, "a 1:1\nb 1:1\nc 1:1\na 2:1\n"), "features.txt:4: 'a' has a second row");
  CHECK_SAYS(refused(kNamed, "a 1 2\nb 1\nc 1 2\n"), "features.txt:2:");
  CHECK_SAYS(refused(kNamed, "a 1 2\nb 1 inf\nc 1 2\n"), "features.txt:2: a feature is 'inf'");
  CHECK_SAYS(refused(kNamed, "4 2\na 1 2\nb 1 2\nc 1 2\n"), "has 3 rows, but its first line says 4");
  CHECK_SAYS(refused(kNamed, "a 1:1\nb 2:1 2:3\n"), "features.txt:2: the index 2 is repeated");
  CHECK_SAYS(refused(kNamed, "a 1:1\nb 1000000000000:1\n"), "features.txt:2: a feature's index is '1000000000000'");
  CHECK_SAYS(refused(kNamed, "{\"a\": [1],\n\"b\": [0.5]}"), "features.txt:2: found '0.5'");
  CHECK_SAYS(refused(kNamed, "{\"a\": " + std::string(100000, '[')), "found a list");
  CHECK_SAYS(refused(kNamed, "{\"a\": [1]"), "not valid JSON");
  CHECK_SAYS(refused(kNumbered, npy("<f4", false, "1000000000000000, 2", "")), "has the shape");
  CHECK_SAYS(refused(kNumbered, npy("<f4", false, "2000000000, 2", "")), "bytes, but 2000000000 rows");
  CHECK_SAYS(refused(kNumbered, npy("<f4", false, "3,", bytes_of<float>({1, INFINITY, 2}))),
             "row 1, column 0 (from 0) is inf");
  CHECK_SAYS(refused(kNumbered, npy("|O", false, "3,", "")), "astype");
}

TEST_CASE("features alone take the width and the storage of the model") {
  const Scratch scratch;
  DataSettings data = settings_with({"data.first_index=1"}).data;
  const Path sparse = scratch.write("f.svm", "y 2:1 9:5\nx 1:3\n");
  const io::FeaturedNodes narrow = io::load_features(world(), sparse, data, 3, true);
  CHECK(features_text(narrow.nodes, narrow.features) == "x:0=3,|y:1=1,|");
  const io::FeaturedNodes wide = io::load_features(world(), sparse, data, 20, false);
  CHECK(features_text(wide.nodes, wide.features) == "x:0=3,|y:1=1,8=5,|");
  CHECK(wide.features.dense.cols == 20);
  const Path dense = scratch.write("f.csv", "x,1,2\n");
  CHECK_SAYS(failure_of([&] { io::load_features(world(), dense, data, 3, false); }), "trained on 3");
  const Path from_zero = scratch.write("g.svm", "x 0:3\n");
  CHECK_SAYS(failure_of([&] { io::load_features(world(), from_zero, data, 3, true); }), "data.first_index=1");
}

}  // namespace
}  // namespace krein::test
