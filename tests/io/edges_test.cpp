#include "io/load.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

using namespace std::string_literals;

std::string read(const std::string& text, const std::vector<std::string>& settings = {},
                 const std::string& name = "edges.txt") {
  return edges_text(load({edges_file(text, name)}, settings));
}

std::string refused(const std::string& text, const std::vector<std::string>& settings = {},
                    const std::string& name = "edges.txt") {
  return refusal({edges_file(text, name)}, settings);
}

const std::string kPath = "1:2,|2:1,3,|3:2,|";
const std::string kWeighted = "1:2*0.5,|2:1*0.5,3*4,|3:2*4,|";

TEST_CASE("names with blanks and numbers do not hide the delimiters between them") {
  for (const std::string text : {"child,parent\nB 1,B\nB 1 1,B 1\n", "B 1;B\nB 1 1;B 1\n"})
    CHECK(edges_text(load({edges_file(text)})) == "B:B 1,|B 1:B,B 1 1,|B 1 1:B 1,|");
}

TEST_CASE("a taxonomy of parents gains every ancestor, and one that is none is refused") {
  const auto closed = [](const std::string& text) { return load({edges_file(text)}, {"data.ancestors=true"}); };
  CHECK(edges_text(closed("d b\nd c\nb a\nc a\ne d\nx y\n")) == "a:|b:a,|c:a,|d:a,b,c,|e:a,b,c,d,|x:y,|y:|");
  CHECK_SAYS(failure_of([&] { closed("a b\nb c\nc a\nd a\n"); }), "a cycle");
  CHECK_SAYS(failure_of([&] { closed("a b 2\n"); }), "data.weighted=false");
  CHECK_SAYS(refusal({edges_file("a b\n")}, {"data.ancestors=true", "data.directed=false"}), "data.directed");
}

TEST_CASE("ids are opaque text, numbered shortest first") {
  const std::string long_id(5000, 'x');
  const Dataset dataset =
      load({edges_file("007,7\n+7,12345678901234567890\n12345678901234567891,\"a, \"\"b\"\"\"\n"
                       "\xC3\xA9,\xE6\x97\xA5\n10," +
                       long_id + "y\n" + long_id + "a,\"7\"\n")});
  CHECK(ids_text(dataset.nodes) ==
        "7|+7|10|\xC3\xA9|007|\xE6\x97\xA5|a, \"b\"|12345678901234567890|12345678901234567891|" + long_id + "a|" +
            long_id + "y|");
  CHECK(read("New York\tLos Angeles\nLos Angeles\tParis, TX\n") ==
        "New York:Los Angeles,|Paris, TX:Los Angeles,|Los Angeles:New York,Paris, TX,|");
  CHECK(read("1 2\n2 03\n3 2\n") == "1:2,|2:1,3,03,|3:2,|03:2,|");
}

TEST_CASE("a file as people save it gives the graph of the clean one") {
  for (const std::string text :
       {"1 2\n2 3", "\uFEFF1,2\r\n2,3\r\n", "\n\n  1   2  \n\n\t2\t3\n\n", "1;2;\n2;3;\n;;\n",
        "# a\n% b\n1\t2\n#3\t4\n2\t3\n", "My graph\nSOURCE,Target\n1,2\n2,3\n", "My graph\n1,2\n2,3\n",
        "sep=;\nu;v\n1;2\n2;3\n", "My graph\nfrom to\n1 2\n2 3\n", "Edges, 2020,,\n,,\nnode_1,node_2,\n1,2,\n2,3,\n",
        "\"1\",\"2\"\n\"2\" , \"3\"\n", "1|2\n2|3\n", ",source,target\n0,1,2\n1,2,3\n", ",0,1\n0,1,2\n1,2,3\n",
        "1 2 {}\n2 3 {}\n", "1 2 # first\n2 3\n3 2\n", "1\t2\n2 3\n", "\"from\" \"to\"\n\"1\" 1 2\n\"2\" 2 3\n"}) {
    INFO(text);
    CHECK(read(text) == kPath);
  }
  for (const std::string text : {"1 2 0.5\n2 3 4\n", "1;2;0,5\n2;3;4\n", "1 2 0,5\n2 3 4,0\n",
                                 "1,2,\"0,5\"\n2,3,+4e0\n", "Weight,Type,Target,Source\n.5,x,2,1\n4,,3,2\n",
                                 "a,b,c\n1,2,0.5\n2,3,4\n", "1 2 {'weight': 0.5}\n2 3 {'weight': 4, 'k': 1}\n"}) {
    INFO(text);
    CHECK(read(text) == kWeighted);
  }
}

TEST_CASE("a row of text among text ids is an edge unless it has usual names") {
  CHECK(read("x y\ny z\n") == "x:y,|y:x,z,|z:y,|");
  CHECK(read("x y\ny z\n", {"data.header=true"}) == "y:z,|z:y,|");
  CHECK(read("From,To\nx,y\n") == "x:y,|y:x,|");
  CHECK(read("from,to\n", {"data.header=false"}) == "to:from,|from:to,|");
  CHECK(read("x y\nfrom to\n") == "x:y,|y:x,|to:from,|from:to,|");
  CHECK(read("Run 2020 11\nPair,\nfrom,to\nx,y\nfrom,to\ny,z\n") == "x:y,|y:x,z,|z:y,|");
  CHECK(read("u,v\n1,2\nu,v\n2,3\n") == kPath);
  CHECK(read("#source\ttarget\nx\ty\n") == "x:y,|y:x,|");
}

TEST_CASE("an ambiguous file is refused with the setting that decides it") {
  CHECK_SAYS(refused("node1 node2\nnode2 node3\n"), "data.header");
  CHECK_SAYS(refused("a b NA\nb a 1\n"), "edges.txt:1: the weight is 'NA'");
  CHECK_SAYS(refused("1 2 3 4\n2 3 4 5\n"), "data.columns");
  CHECK(read("9 1 2 x\n9 2 3 y\n", {"data.columns=2,3"}) == kPath);
  CHECK(read("t,u,v,w\n9,1,2,.5\n9,2,3,4\n", {"data.columns=U,v,w"}) == kWeighted);
  CHECK_SAYS(refused("u,v\n1,2\n", {"data.columns=u,x"}), "'x', but");
  CHECK_SAYS(refused("x\ty\n#cats\ty\n"), "edges.txt:2: '#cats\\x09y' may be a comment");
  CHECK(read("x\ty\n#cats\ty\n", {"data.comments=false"}) == "x:y,|y:x,#cats,|#cats:y,|");
  CHECK(read("x\ty\n#cats\ty\n", {"data.comments=true"}) == "x:y,|y:x,|");
  CHECK_SAYS(refused("1\t2\t1,500\n"), "data.decimal");
  CHECK(read("1\t2\t1,500\n", {"data.decimal=comma"}) == "1:2*1.5,|2:1*1.5,|");
  CHECK_SAYS(refused("1;2;0,5\n2;3;1.500\n"), "edges.txt:2:");

  CHECK(read("1 2 likes\n2 3 knows\n", {"data.weighted=false"}) == kPath);
  CHECK_SAYS(refused("1 2\n", {"data.weighted=true"}), "no column of weights");
  CHECK_SAYS(refused("1 2 3\n2 3\n3 1\n"), "data.format=adjacency");
}

TEST_CASE("repeats, both directions, loops and zeros have one meaning each") {
  CHECK(read("1 2\n2 1\n1 2\n2 3\n3 3\n") == kPath);
  CHECK(read("1 2 0.5\n2 1 0.5\n2 3 1\n2 3 3\n1 3 0\n") == kWeighted);
  CHECK(read("1 2 0.5\n2 1 0\n2 3 3\n3 2 5\n") == kWeighted);
  CHECK(read("1 2 2\n2 1 3\n3 3 1\n", {"data.directed=true"}) == "1:2*2,|2:1*3,|3:|");
  CHECK(read("1 2 -2\n1 2 -4\n2 3 0\n", {"loss.kind=gaussian"}) == "1:2*-3,|2:1*-3,3*0,|3:2*0,|");
  CHECK(read("1 1\n1 2\n2 1\n", {"data.bipartite=true"}) == "1:1,2,|2:1,|1:1,2,|2:1,|");
  CHECK_FALSE(load({edges_file("1 2 1\n2 3 1.0\n")}).weighted);

  const Scratch scratch;
  Settings settings = settings_with();
  settings.data.edges = scratch.write("e", "1 2 1\n2 1 1\n1 2 1\n3 3 1\n3 3 1\n1 3 0\n1 4 2\n");
  io::EdgeCounts counts;
  io::load_dataset(world(), settings, &counts);
  CHECK(std::vector{counts.listed, counts.kept, counts.repeats, counts.both_directions, counts.self_loops,
                    counts.zeros} == std::vector<Index>{7, 2, 2, 1, 1, 1});
}

TEST_CASE("a bad row is refused with its file, line and value") {
  CHECK_SAYS(refused("1 2 1\n\n2 3 -1\n"), "edges.txt:3: the weight '-1' is negative");
  CHECK_SAYS(refused("1 2 1\n2 3 nan\n"), "edges.txt:2: the weight is 'nan'");
  CHECK_SAYS(refused("1 2 1\n2 3 1e39\n"), "edges.txt:2: the weight is '1e39'");
  CHECK_SAYS(refused("1 2 3e38\n1 2 3e38\n"), "more than a float");
  CHECK_SAYS(refused("1,2\n,3\n3,4\n"), "edges.txt:2: column 1 is empty");
  CHECK_SAYS(refused("1\n1 2\n2 3\n"), "edges.txt:1: '1' has 1 column");
  CHECK_SAYS(refused("a,b\nc,\"d\ne,f\n"), "edges.txt:2: a quote is not closed");
  CHECK_SAYS(refused("1 2\n2 3\0\n"s), "edges.txt:2: '2 3\\x00' holds a zero byte");
  CHECK_SAYS(refused(""), "has no edges");
  CHECK_SAYS(refused("1 1\n"), "but self-loops");
  CHECK_SAYS(refusal({}, {"data.edges=no/such/file"}), "cannot read no/such/file");
}

TEST_CASE("gzip is known by its content, may have many members, and must be whole") {
  const std::string packed = gzipped("1 2\n2 3\n");
  CHECK(read(packed) == kPath);
  CHECK(read(gzipped("1 2\n2") + gzipped("") + gzipped(" 3\n")) == kPath);
  for (size_t size = 2; size < packed.size(); ++size) CHECK_SAYS(refused(packed.substr(0, size)), "truncated");
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  CHECK_SAYS(refused(damaged), "damaged");
}

TEST_CASE("other formats are named, with a way to convert them") {
  CHECK_SAYS(refused("\xFF\xFE"
                     "1"),
             "not valid UTF-16");
  CHECK_SAYS(refused("1\0 \0"
                     "2\0"s),
             "UTF-16");

  CHECK_SAYS(refused("MATLAB 5.0 MAT-file"), "loadmat");
  CHECK(refused("MATLAB python\n").empty());
  CHECK_SAYS(refused("PAR1\x15\x04"), "read_parquet");
  CHECK_SAYS(refused("\xD0\xCF\x11\xE0"), "workbook");
}

TEST_CASE("adjacency lists") {
  CHECK(read("#script.py\n# GMT Sat\n# \na b c\nb\nd\n", {}, "g.adjlist") == "a:b,c,|b:a,|c:a,|d:|");
  CHECK(read("2,1,3\n1,2\n", {"data.format=adjacency"}) == kPath);
}

TEST_CASE("Matrix Market") {
  const std::string banner = "%%MatrixMarket matrix ";
  CHECK(read(banner + "coordinate pattern symmetric\n%\n4 4 2\n2 1\n3 2\n") == kPath + "4:|");
  CHECK(read(banner + "coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", {"data.directed=true"}) == kPath);
  CHECK(read(banner + "coordinate real general\n3 3 2\n1 2 .5\n3 2 4\n") == kWeighted);
  CHECK(read(banner + "array real symmetric\n3 3\n0\n.5\n0\n0\n4\n0\n") == kWeighted);
  CHECK(read(banner + "array real general\n2 2\n0\n3\n0\n0\n", {"data.directed=true"}) == "1:|2:1*3,|");
  CHECK_SAYS(refused(banner + "coordinate pattern general\n1 2 1\n1 2\n"), "data.bipartite");
  CHECK(read(banner + "coordinate pattern general\n1 2 1\n1 2\n", {"data.bipartite=true"}) == "1:2,|1:|2:1,|");
  CHECK_SAYS(refused(banner + "coordinate pattern general\n2 2 2\n1 2\n"), "has 1 entries, but its header says 2");
  CHECK_SAYS(refused(banner + "coordinate pattern general\n2 2 1\n0 2\n"), "edges.txt:3: the row is '0'");
  CHECK_SAYS(refused(banner + "coordinate complex general\n2 2 1\n1 2 1 1\n"), "edges.txt:1:");
  CHECK_SAYS(refused(banner + "coordinate pattern general\n1000000000000000 2 1\n1 2\n"), "the number of rows");
  CHECK_SAYS(refused(banner + "coordinate pattern general\n2000000000 2000000000 1\n1 2\n"), "claims 2000000000 nodes");
}

TEST_CASE("DOT") {
  CHECK(read("// a\nstrict graph \"g\" { 1 -- 2 -- 3 }") == kPath);
  CHECK(read("graph { \"1\" -- 2 [weight=0.5]; 2 -- 3 [weight=\"4\", color=red] }") == kWeighted);
  CHECK(read("digraph g { a -> {b c}; b -> c [weight=2]; c -> a; \"d e\" }") == "a:b,c,|b:c*2,|c:a,|d e:|");
  CHECK(read("graph { subgraph s {{rank=same; 1 3}} 2 [label=<<b>{</b>>]; 2 -- subgraph {1; 3} }") == kPath);
  CHECK(read("digraph { Zo\xC3\xAB -> \"a\\\"b\" }") == "a\"b:|Zo\xC3\xAB:a\"b,|");
  CHECK(read("digraph { 1 -> 2; 3 -> 2 }", {"data.directed=false"}) == kPath);
  CHECK(read("graph theory\ntheory x\n") == "x:theory,|graph:theory,|theory:x,graph,|");
  CHECK_SAYS(refused("graph { a -- }"), "not valid DOT");
  CHECK_SAYS(refused("graph { a -- b [weight=-1] }"), "from 'a' to 'b': the weight '-1' is negative");
  CHECK_SAYS(refused("graph " + std::string(100000, '{')), "nested deeper");
}

TEST_CASE("GraphML") {
  const auto graphml = [](const std::string& direction, const std::string& body) {
    return "<?xml version='1.0'?>\n<graphml><key id='d' for='edge' attr.name='Weight'><default>4</default></key>\n"
           "<graph edgedefault='" +
           direction + "'>\n" + body + "</graph></graphml>";
  };
  const std::string two = "<edge source='1' target='2'><data key='d'>0.5</data></edge><edge source='2' target='3'/>";
  CHECK(read(graphml("undirected", two)) == kWeighted);
  CHECK(read(gzipped(graphml("undirected", two)), {"data.weighted=false"}) == kPath);
  CHECK(read(graphml("directed", two + "<node id='g'><graph><node id='a&amp;b'/></graph></node>")) ==
        "1:2*0.5,|2:3*4,|3:|g:|a&b:|");
  CHECK_SAYS(refused(graphml("directed", two + "<edge source='1' target='3' directed='false'/>")), "data.directed");
  CHECK_SAYS(refused(graphml("directed", "\n<edge source='1'/>")), "edges.txt:5: the edge has no target");
  CHECK_SAYS(refused(graphml("directed", "<hyperedge/>")), "hyperedge");
  CHECK_SAYS(refused(graphml("directed", "<edge")), "edges.txt:4: not valid XML");
}

}  // namespace
}  // namespace krein::test
