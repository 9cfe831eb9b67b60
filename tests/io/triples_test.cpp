#include "io/triples.hpp"

#include "graph/fingerprint.hpp"
#include "graph/split.hpp"
#include "io/arrays.hpp"
#include "io/graph_file.hpp"
#include "io/lookup.hpp"
#include "support/triple_lines.hpp"

namespace krein::test {
namespace {

using Words = std::vector<std::string>;

InputFile test_file(std::string content) { return {"split.test_edges", "test.txt", std::move(content)}; }

Dataset converted(const Dataset& dataset, const std::vector<InputFile>& more = {}, Words settings = {}) {
  const Scratch scratch;
  io::write_graph_file(world(), scratch / "g.h5", dataset);
  settings.push_back("data.edges=" + (scratch / "g.h5").string());
  return load(more, settings);
}

void check_same(const Dataset& first, const Dataset& second) {
  CHECK(lines_of(first) == lines_of(second));
  CHECK(first.relations == second.relations);
  CHECK(first.nodes.types == second.nodes.types);
  CHECK(fingerprint(world(), first) == fingerprint(world(), second));
}

TEST_CASE("any triples load as the set that they are, and flatten as they would without relations") {
  for (Index seed = 0; seed < 6; ++seed) {
    const int nodes = 5 + (9 * static_cast<int>(seed));
    const Lines lines = random_lines(nodes, 4, 6 * nodes, seed);
    const InputFile twice = edges_file(text_of(lines) + text_of(lines));
    const Dataset dataset = load({twice});
    CHECK(lines_of(dataset) == lines);
    CHECK(!dataset.directed);
    CHECK(dataset.relations.tail_types == TailTypes(8, {0}));
    const Dataset flat = load({twice}, {"data.relation=none"});
    CHECK(!flat.relations.any());
    CHECK(edges_text(dataset) == edges_text(flat));
    CHECK(fingerprint(world(), dataset).edges != fingerprint(world(), flat).edges);
    check_same(converted(dataset), dataset);
    check_same(converted(dataset, {}, {"data.relation=none"}), flat);
  }
}

TEST_CASE("the column of relations is found by its name, its place or a setting") {
  const Lines expected{"a p b", "b q c", "c p c"};
  for (const auto& [text, settings] : std::vector<std::pair<std::string, Words>>{
           {"a\tp\tb\nb\tq\tc\nc\tp\tc\n", {}},
           {"a\tp\tb\nb\tq\tc\nc\tp\tc\n", {"data.directed=true"}},
           {"source,target,edge_type\na,b,p\nb,c,q\nc,c,p\n", {}},
           {"Relation;tail;head\np;b;a\nq;c;b\np;c;c\n", {}},
           {"from,how,to\na,p,b\nb,q,c\nc,p,c\n", {}},
           {"from,to,kind\na,b,p\nb,c,q\nc,c,p\n", {"data.relation=kind"}},
           {"a b p\nb c q\nc c p\n", {"data.relation=3"}},
           {"9 b a p\n8 c b q\n7 c c p\n", {"data.relation=4", "data.columns=3,2"}},
           {"head,relation,tail,weight\na,p,b,2\nb,q,c,3\nc,p,c,4\n", {"data.weighted=false"}},
           {"a b {'is': 'p'}\nb c {'is': 'q'}\nc c {'is': 'p'}\n", {"data.relation=is"}},
           {"a p b\nb q c\nc p c\n", {"data.format=sif", "data.relation=2"}}}) {
    const std::string& shown = text;
    INFO(shown);
    CHECK(lines_of(load({edges_file(text)}, settings)) == expected);
  }
}

TEST_CASE("files that were read as plain graphs still are") {
  CHECK(load({edges_file("source,target,relation,weight\na,b,p,2\n")}).weighted);
  for (const auto& [text, settings] :
       std::vector<std::pair<std::string, Words>>{{"source,target,relation,weight\na,b,p,2\n", {}},
                                                  {"a p b\nb q c\n", {"data.columns=1,3"}},
                                                  {"user,item,relation\na,b,p\n", {}},
                                                  {"source,target,type\na,b,p\n", {}}}) {
    CHECK(!load({edges_file(text)}, settings).relations.any());
  }
}

TEST_CASE("what triples cannot have is refused with the setting that helps") {
  CHECK_SAYS(refusal({edges_file("head,relation,tail,weight\na,p,b,2\n")}), "data.weighted=false");
  CHECK_SAYS(refusal({edges_file("a b 2 p\n")}, {"data.relation=4"}), "data.weighted=false");
  CHECK_SAYS(refusal({edges_file("from,to,rel,year\na,b,p,2001\n")}, {"data.relation=rel"}), "data.time=none");
  CHECK_SAYS(refusal({edges_file("a p b\n")}, {"data.relation=2", "data.ancestors=true"}), "data.ancestors");
  CHECK_SAYS(refusal({edges_file("a p b\n")}, {"data.relation=2", "data.columns=1,2"}), "both an end");
  CHECK_SAYS(refusal({edges_file("head,relation,tail\na,p,b\nb,,c\n")}), ":3: column 2 is empty");
  CHECK_SAYS(refusal({edges_file("digraph { a -> b }")}, {"data.relation=label"}), "has no relations");
  CHECK_SAYS(refusal({edges_file("a p b\nb p c\n"), test_file("a b\n")}), "a head, a relation and a tail");
  CHECK_SAYS(refusal({edges_file("from,to,relation\na,b,p\n"), test_file("a,b,p\n")}), "none of the relations");
}

TEST_CASE("held-out triples bring their own nodes and relations") {
  const InputFile edges = edges_file("a p b\nb p c\n");
  const InputFile test = test_file("a p z\nb new c\n");
  const Dataset dataset = load({edges, test});
  CHECK(ids_text(dataset.nodes) == "a|b|c|z|");
  CHECK(dataset.relations.names == Words{"p", "new"});
  CHECK(lines_of(dataset, dataset.listed.test) == Lines{"a p z", "b new c"});
  check_same(converted(load({edges}), {test}), dataset);
}

TEST_CASE("nodes are numbered type by type, and found whatever their type") {
  for (const int types : {1, 2, 7, 40}) {
    const Lines lines = random_lines(40, 3, 300, types);
    const Dataset dataset = load({edges_file(text_of(lines)), types_file(45, types)});
    const Nodes& nodes = dataset.nodes;
    CHECK(lines_of(dataset) == lines);
    REQUIRE(nodes.types.count() == types);
    CHECK((!nodes.bipartite() && nodes.opposite(0).size() == 40 && nodes.targets().size() == 40));
    const auto type_of = [&](std::string_view id) { return std::stoi(std::string(id.substr(1))) % types; };
    const Buffer<Node> found = io::locate(world(), nodes, nodes.ids);
    for (Index row = 0; row < nodes.ids.size(); ++row) {
      CHECK(found[row] == nodes.owned().begin + row);
      CHECK(nodes.types.names()[nodes.types.of(found[row])] == fmt::format("t{}", type_of(nodes.ids[row])));
    }
    std::vector<std::set<int>> tails(6);
    for (const std::string& line : lines) {
      const Words words = words_of(line, ' ');
      const Relation relation = dataset.relations.find(words[1]).value_or(0);
      tails[relation].insert(type_of(words[2]));
      tails[inverse(relation)].insert(type_of(words[0]));
    }
    for (size_t i = 0; i < tails.size(); ++i) CHECK(std::ranges::equal(tails[i], dataset.relations.tail_types[i]));
    check_same(converted(dataset), dataset);
    check_same(converted(dataset, {{"data.nodes", "nodes", "n0\n"}}), dataset);
  }
}

TEST_CASE("types without relations make one for each pair of types") {
  const InputFile edges = edges_file("ann p1\np2 ann\np1 p2\n");
  const InputFile types{"data.types", "types", "ann author\np1 paper\np2 paper\n"};
  const InputFile again{"data.nodes", "nodes", "ann\n"};
  const Dataset mutual = load({edges, types});
  CHECK(lines_of(mutual) ==
        Lines{"ann author-paper p1", "ann author-paper p2", "p1 paper-paper p2", "p2 paper-paper p1"});
  check_same(converted(mutual, {again}), mutual);
  const Dataset directed = load({edges, types}, {"data.directed=true"});
  CHECK(lines_of(directed) == Lines{"ann author-paper p1", "p2 paper-author ann", "p1 paper-paper p2"});
  CHECK(!directed.directed);
  check_same(converted(directed), directed);
  check_same(converted(directed, {again}), directed);

  CHECK_SAYS(refusal({edges, {"data.types", "types", "ann author\np1 paper\n"}}), "1 nodes have no type, such as 'p2'");
  CHECK_SAYS(refusal({edges, {"data.types", "types", types.content + "p1 author\n"}}), "'p1' has the types");
  CHECK_SAYS(refusal({edges, types}, {"data.bipartite=true"}), "data.bipartite=false");
  CHECK_SAYS(refusal({edges_file("ann p1 2\np2 ann 3\n"), types}), "data.weighted=false");
}

TEST_CASE("columns of types keep equal ids apart, in files and in arrays") {
  const InputFile edges = edges_file("head_type,head,relation,tail_type,tail\ndrug,1,treats,ill,1\nill,1,like,ill,2\n");
  const Dataset dataset = load({edges});
  CHECK(lines_of(dataset) == Lines{"drug:1 treats ill:1", "ill:1 like ill:2"});
  CHECK(dataset.nodes.types == NodeTypes({2}, {"ill", "drug"}, true));
  check_same(
      load({edges_file("drug 1 treats ill 1\nill 1 like ill 2\n")}, {"data.relation=3", "data.type_columns=1,4"}),
      dataset);
  const InputFile test = test_file("drug:2 treats ill:2\n");
  CHECK(load({edges, test}).nodes.of_type(1).size() == 2);
  check_same(converted(dataset, {test}), load({edges, test}));

  const std::vector<std::int64_t> heads{1, 1};
  const std::vector<std::int64_t> tails{1, 2};
  const std::vector<std::string_view> relations{"treats", "like"};
  const std::vector<std::string_view> head_types{"drug", "ill"};
  const std::vector<std::string_view> tail_types{"ill", "ill"};
  io::GraphArrays arrays;
  if (world().rank() + 1 == world().size()) {
    arrays = {.sources = std::span(heads),
              .targets = std::span(tails),
              .relations = std::span(relations),
              .source_types = std::span(head_types),
              .target_types = std::span(tail_types)};
  }
  Settings settings = settings_with();
  check_same(io::load_dataset(world(), std::move(arrays), settings), dataset);
}

TEST_CASE("a query's triples are read against a graph, and what is unknown is counted") {
  const Dataset dataset = load({edges_file("a p b\nb q c\n")});
  const Scratch scratch;
  const Path path = scratch.write("asked", "c q a\na q x\ny q b\na what b\nc q a\n");
  const io::ListedTriples listed = io::load_triples(world(), path, settings_with(), dataset.nodes, dataset.relations);
  CHECK(lines_of(dataset, listed.triples) == Lines{"c q a"});
  CHECK(listed.with_unknown_id == std::vector<Index>{0, 2});
  CHECK((listed.with_unknown_relation == 1 && listed.unknown() == 3));
  CHECK(listed.unknown_relations == "'what'");
  CHECK_SAYS(listed.unknown_ids, "'x'");

  std::string rows;
  io::read_triples(world(), path, settings_with().data, dataset.nodes.types, dataset.relations,
                   [&](const Strings& heads, const Strings& names, const Strings& tails) {
                     std::string mine;
                     for (Index i = 0; i < heads.size(); ++i)
                       mine += fmt::format("{} {} {},", heads[i], names[i], tails[i]);
                     for (const char letter : world().concatenate(mine)) rows += letter;
                   });
  CHECK(rows == "c q a,a q x,y q b,a what b,c q a,");
}

TEST_CASE("a run's graph keeps its triples and those that were held out") {
  Dataset dataset = load({edges_file(text_of(random_lines(30, 3, 200, 1))), types_file(30, 3)});
  const HeldOut held = split_dataset(world(), {"edges", 0, 0.1, 0.2}, dataset);
  const Scratch scratch;
  io::write_graph_file(world(), scratch / "graph.h5", dataset, held);
  const auto [back, held_back] = io::GraphFile(world(), scratch / "graph.h5").read_split(dataset.nodes);
  check_same(back, dataset);
  CHECK(lines_of(back, held_back.valid) == lines_of(dataset, held.valid));
  CHECK(lines_of(back, held_back.test) == lines_of(dataset, held.test));
}

TEST_CASE("a file whose triples break their promises is refused") {
  const auto refused = [](const std::function<void(Dataset&)>& damage) {
    Dataset dataset = load({edges_file("a p b\nb q c\n")});
    if (dataset.nodes.owned().contains(0)) damage(dataset);
    return failure_of([&] { converted(dataset); });
  };
  CHECK_SAYS(refused([](Dataset& d) { d.triples.values[0] = 4; }), "not all relations");
  CHECK_SAYS(refused([](Dataset& d) { d.triples.values[0] = 2; }), "lacks its inverse");
  CHECK_SAYS(refused([](Dataset& d) { d.triples.columns[0] = 2; }), "not the pairs");
  CHECK_SAYS(refused([](Dataset& d) { d.relations.tail_types[0] = {1}; }), "tail_types");
}

}  // namespace
}  // namespace krein::test
