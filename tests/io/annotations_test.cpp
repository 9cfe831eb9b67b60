#include <fmt/core.h>

#include "io/lists.hpp"
#include "io/load.hpp"
#include "io/lookup.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

const InputFile kEdges = edges_file("a b\nb c\n");

InputFile labels_file(const std::string& content) { return {"data.labels", "labels.txt", content}; }
InputFile split_file(const std::string& content) { return {"split.file", "split.txt", content}; }

std::string labels_text(const Dataset& dataset) {
  std::string text;
  for (Index row = 0; row < dataset.labels.of_node.rows(); ++row) {
    for (const Node label : dataset.labels.of_node.row(row)) text += dataset.labels.classes[label] + ",";
    text += '|';
  }
  const Buffer<char> all = world().concatenate(text);
  return {all.begin(), all.end()};
}

Strings strings_of(const std::vector<std::string>& list) {
  Strings strings;
  for (const std::string& text : list) strings.push_back(text);
  return strings;
}

TEST_CASE("labels are a row for each id and class, and add no nodes") {
  for (const std::string text :
       {"c 10\na 9\nc 9\nc 9\nz 7\n", "Class,Node\n9,a\n10,c\n9,c\n", "id;split;label\na;1;9\nc;2;9\nc;3;10\n"}) {
    INFO(text);
    const Dataset dataset = load({kEdges, labels_file(text)});
    CHECK(labels_text(dataset) == "9,||9,10,|");
    CHECK(dataset.labels.classes == std::vector<std::string>{"9", "10"});
  }
  const std::string wide = "id,mature,new_id\n77,True,a\n78,False,b\n";
  CHECK_SAYS(refusal({kEdges, labels_file(wide)}), "data.label_columns");
  CHECK_SAYS(refusal({kEdges, labels_file(wide)}, {"data.label_columns=id,mature"}),
             "it has '77', '78', and the graph has 'a'");
  CHECK(labels_text(load({kEdges, labels_file(wide)}, {"data.label_columns=new_id,mature"})) == "True,|False,||");
}

TEST_CASE("a split gives each node one role") {
  const auto roles = [](const std::vector<InputFile>& files) { return world().concatenate(load(files).roles); };
  CHECK(roles({kEdges}) == Buffer<Role>(3, Role::kTrain));
  CHECK(roles({kEdges, split_file("id,label,split\nc,x,Test\na,y,val\nc,z,test\n")}) ==
        Buffer<Role>{Role::kValid, Role::kTrain, Role::kTest});
  CHECK_SAYS(refusal({kEdges, split_file("a train\nb tset\n")}), "split.txt:2: found 'tset'");
  CHECK_SAYS(refusal({kEdges, split_file("a train\nb test\na test\n")}), "split.txt:3: 'a' is already");
}

TEST_CASE("a node list adds nodes") {
  CHECK(ids_text(load({kEdges, {"data.nodes", "n", "New York\nb\nOld Town\n"}}).nodes) == "a|b|c|New York|Old Town|");
  CHECK(ids_text(load({kEdges, {"data.nodes", "n", "Label,Id\nx,d\n"}}).nodes) == "a|b|c|d|");
  CHECK(ids_text(load({kEdges, {"data.nodes", "n", "id\nd\n"}}).nodes) == "a|b|c|d|");
  CHECK(ids_text(load({kEdges, {"data.nodes", "n", "target:a\n"}}, {"data.bipartite=true"}).nodes) == "a|b|a|b|c|");
  CHECK_SAYS(refusal({kEdges, {"data.nodes", "n", "d\n"}}, {"data.bipartite=true"}), "'d' has no side");
}

TEST_CASE("pairs come in the order of the file, with their repeats") {
  std::string text;
  for (int i = 0; i < 9000; ++i) text += fmt::format("{}\tn{}\n", (i * 37) % 100, i % 7);
  const Scratch scratch;
  for (const std::string& content : {text, gzipped(text)}) {
    std::string seen;
    io::read_pairs(world(), scratch.write("pairs", content), settings_with().data,
                   [&](const Strings& sources, const Strings& targets) {
                     std::string mine;
                     for (Index i = 0; i < sources.size(); ++i) mine += fmt::format("{}\t{}\n", sources[i], targets[i]);
                     const Buffer<char> all = world().concatenate(mine);
                     seen.append(all.begin(), all.end());
                   });
    CHECK(seen == text);
  }
}

TEST_CASE("ids are found on whichever rank and side they are") {
  const Nodes nodes = load({edges_file("u 1\n1 1\n1 item\n")}, {"data.bipartite=true"}).nodes;
  const Strings ids = strings_of({"item", "1", "u", "target:1", "source:1", "0", "zzzzz"});
  constexpr Node kNo = io::kUnknownNode;
  CHECK(io::locate(world(), nodes, ids) == Buffer<Node>{3, io::kOnBothSides, 1, 2, 0, kNo, kNo});
  CHECK(io::locate(world(), nodes, ids, io::GraphSide::kTarget) == Buffer<Node>{3, 2, kNo, kNo, kNo, kNo, kNo});
  const Strings last_only = strings_of({world().rank() == world().size() - 1 ? "nobody" : "u"});
  CHECK(failure_of([&] { io::require_nodes(world(), nodes, last_only, "pairs"); }) ==
        "pairs: the graph has no node 'nobody'");
}

TEST_CASE("more edges are read among the nodes of a graph") {
  const Nodes nodes = load({kEdges}).nodes;
  const Scratch scratch;
  const Path more = scratch.write("more", "c a 2\nc z 3\n");
  CHECK_SAYS(failure_of([&] { io::load_edges(world(), more, settings_with(), nodes); }), "such as 'z'");
  const auto read = [&](const std::string& direction) {
    return rows_text(nodes,
                     io::load_edges(world(), more, settings_with({direction}), nodes, io::UnknownIds::kDropEdge));
  };
  CHECK(read("data.directed=false") == "a:c*2,|b:|c:a*2,|");
  CHECK(read("data.directed=true") == "a:|b:|c:a*2,|");
}

}  // namespace
}  // namespace krein::test
