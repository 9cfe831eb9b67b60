// What a file states is obeyed; where it is ambiguous, each reading that the message offers is run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <sstream>

#include "io/load.hpp"
#include "io/ordered_text.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

using Words = std::vector<std::string>;

/// Each edge once, as `a-b*2`, `a>b` if directed or `a~b` between two sides, and `@` if there are times.
std::string graph_of(const Dataset& dataset) {
  std::string text;
  const std::string rows = edges_text(dataset);
  std::istringstream nodes(rows);
  Index node = 0;
  for (std::string row; std::getline(nodes, row, '|') && node++ < dataset.nodes.sources().end;) {
    const std::string source = row.substr(0, row.find(':'));
    std::istringstream targets(row.substr(source.size() + 1));
    if (targets.peek() == EOF && !dataset.directed) text += source + " ";
    for (std::string target; std::getline(targets, target, ',');) {
      const char link = dataset.directed ? '>' : (dataset.nodes.bipartite() ? '~' : '-');
      if (link != '-' || id_before(source, target.substr(0, target.find('*'))))
        text += fmt::format("{}{}{} ", source, link, target);
    }
  }
  return dataset.timed ? text + "@" : text.substr(0, text.size() - 1);
}

/// The one result, or that of each reading on offer.
template <class Show>
Words readings(const std::vector<InputFile>& files, const Words& settings, const Show& show) {
  const std::string message = refusal(files, settings);
  if (message.empty()) return {show(load(files, settings))};
  Words results;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("    --set ")) continue;
    Words chosen = settings;
    std::istringstream words(line.substr(0, line.find(" #")));
    for (std::string option, setting; words >> option >> setting;) chosen.push_back(setting);
    results.push_back(show(load(files, chosen)));
  }
  return results.empty() ? Words{message} : results;
}

struct Case {
  std::string text;
  Words graphs;
  Words settings;
  std::string name = "edges.txt";
};

void check(const std::vector<Case>& cases) {
  for (const Case& one : cases) {
    const Words found = readings({edges_file(one.text, one.name)}, one.settings, graph_of);
    INFO(one.text, " gave ", fmt::format("{}", fmt::join(found, " | ")));
    CHECK(found == one.graphs);
  }
}

Words features_read(const std::string& edges, const std::string& text, const Words& settings = {}) {
  return readings({edges_file(edges), features_file(text)}, settings,
                  [](const Dataset& dataset) { return features_text(dataset); });
}

TEST_CASE("the names of columns are obeyed") {
  check({
      {"start,end,source,target,weight\n5,6,a,b,2\n", {"a-b*2"}},
      {"source,from,to\nweb,a,b\n", {"a-b"}},
      {"source_name,target_name,source_id,target_id\nx,y,1,2\n", {"1-2"}},
      {"trip_id,to_station,from_station\n9,b,a\n", {"a>b"}, {"data.directed=true"}},
      {"Unnamed: 0,p,q\n0,7,8\n1,8,9\n", {"7-8 8-9"}},
      {"subject,predicate,object\n1,1,5\n", {"1-5"}},
      {"e1,relation,e2\n1,0,5\n", {"1-5"}},
      {"source,target,relation\na,b,0\nb,c,2\n", {"a-b b-c"}},
      {"source,target,key,colour\na,b,0,red\n", {"a-b"}},
      {"source,target,count,weight\na,b,7,2\n", {"a-b*2"}},
      {"src dst time\n1 2 50\n2 3 70\n", {"1-2 2-3 @"}},
      {"from,to,date\na,b,01/02/2024\n", {"a-b"}},
      {"#node1\tnode2\tcoexpression\tcombined_score\nA\tB\t0.1\t0.5\n", {"A-B*0.5"}},
      {"#node1\tnode2\tx\ty\nA\tB\t3\t4\n", {"A-B*3"}, {"data.columns=node1,node2,x"}},
      {"# u v timestamp\n1 2 5\n", {"1-2 @"}},
      {"userId,movieId,rating,timestamp\n1,1,4,9\n2,1,5,8\n", {"1~1*4 2~1*5 @"}},
      {"product_id,customer_id\np,c\n", {"c~p"}},
      {"user,item\n1,2\n2,3\n", {"1-2 2-3"}, {"data.bipartite=false"}},
      {"user_id,friend_id\n1,2\n2,3\n", {"1-2 2-3"}},
      {"0,1\nann,bob\nbob,cy\n", {"cy-bob ann-bob"}},
  });
}

TEST_CASE("what else a file states is obeyed") {
  check({
      {"% asym posweighted\n% 2 2 2\n1 2 1\n2 1 5\n", {"1>2 2>1*5"}},
      {"% bip unweighted\n1 1 1 7\n1 2 1 8\n", {"1~1 1~2 @"}},
      {"Source,Target,Type,Id,Label,timeset,Weight\na,b,Directed,0,,,2\nb,a,Directed,1,,,6\n", {"a>b*2 b>a*6"}},
      {"Source,Target,Type\na,b,Undirected\n", {"a-b"}},
      {"sep=!\na;1!b;1\n", {"a;1-b;1"}},
      {"1::7::5\n2::7::3\n", {"1-7*5 2-7*3"}},
      {"1::1::5::90\n2::1::3::91\n", {"1~1*5 2~1*3"}, {"data.bipartite=true"}},
      {"1 2 2007\n2 3 2011\n3 4 1999\n", {"1-2 2-3 3-4 @"}},
      {"1 2 2007\n2 3 2011\n3 4 1999\n", {"1-2*2007 2-3*2011 3-4*1999"}, {"data.weighted=true"}},
      {"a\tlikes\tb\nb\tknows\tc\n", {"a-b b-c"}},
      {"007 _is 012\n012 _is 013\n", {"007-012 012-013"}},
      {"A pp B C\nD\n", {"A-B A-C D"}, {}, "net.sif"},
      {"a\tb\na\tb\nb\tc\n", {"a-b*2 b-c"}, {"data.count_repeats=true"}},
      {"source,target\n1,2.0\n2,3.0\n", {"1-2 2-3"}},
      {"\"child\",\"parent\"\n1,NA\n2,1\n3,NA\n", {"1-2 3"}},
      {"a,\"NA\"\n", {"a-NA"}},
      {"a;b;1.234,5\n", {"a-b*1234.5"}},
      {"from,to,note\na,b,\"one\ntwo,2\"\nb,c,\"\"\"x\"\"\n\n\"\n", {"a-b b-c"}},
      {"a,b\rb,c\r", {"a-b b-c"}},
      {std::string("\xFF\xFE"
                   "a\0,\0\xE9\0\r\0\n\0",
                   12),
       {"a-\xC3\xA9"}},
      {std::string("\xFE\xFF\0a\0 \0b", 8), {"a-b"}},
  });
}

TEST_CASE("an ambiguous table is asked about, and each answer gives its graph") {
  check({
      {"Quelle,Ziel\na,b\nb,c\n", {"a-b b-c", "a-b b-c Ziel-Quelle"}},
      {"0,1\n1,2\n2,3\n", {"1-2 2-3", "0-1 1-2 2-3"}},
      {"node1 node2\nnode2 node3\n", {"node2-node3", "node1-node2 node2-node3"}},
      {"from,to,distance\na,b,100\n", {"a-b", "a-b*100"}},
      {"from,to,count,score\na,b,2,3\n", {"a-b", "a-b*2", "a-b*3"}},
      {"playlist_id,thing_id\n1,1\n1,2\n", {"1~1 1~2", "1-2"}},
      {"5 5 4 9\n5 6 3 8\n", {"5-6*3", "5~5*4 5~6*3", "5-6", "5~5 5~6", "3-5 4-5 5-6 5-8 5-9"}},
      {"a b likes\nb c knows\n",
       {"a-b b-c", "a~b b~c", "a-likes b-knows", "a-likes b-knows", "a-b b-c", "a-b a-likes b-c b-knows"}},
      {"a;b;1.200\nb;c;3\n", {"a-b*1200 b-c*3", "a-b*1.2 b-c*3"}},
      {"a\tb\t1,500\n", {"a-b*1.5", "a-b*1500"}},
      {"DE,NA\nDE,FR\n", {"DE-FR", "DE-FR DE-NA"}},
      {"child,parent\nb,a\nc,\n", {"a-b c"}},
      {"7 1e+05\n100000 8\n", {"7-100000 8-100000", "7-1e+05 8-100000"}},
      {"x\ty\n#z\ty\n", {"x-y", "x-y y-#z"}},
      {"Source,Target,Type\na,b,Directed\nb,c,Undirected\n", {"a>b b>c", "a-b b-c"}},
      {"0 2 3\n2 0 4\n3 4 0\n", {"0-1*2 0-2*3 1-2*4", "0-2*3.5 3 4"}},
  });
  CHECK_SAYS(refusal({edges_file("from,to,distance\na,b,100\n")}), "| from,to,distance\n    | a,b,100\n");
}

TEST_CASE("clean files that resemble those need no setting") {
  std::string late = "ann bob\n";
  for (int i = 0; i < 9000; ++i) late += fmt::format("cy {}x\n", i);
  CHECK(refusal({edges_file(late + "bob cy\n")}).empty());
  CHECK_SAYS(refusal({edges_file(late)}), "data.header=true");
  check({{"0\t1\n1\t2\n2\t3\n", {"0-1 1-2 2-3"}},
         {"0,1\n1,2\n2,0\n", {"0-1 0-2 1-2"}},
         {"a b\nc d\ne f\n", {"a-b c-d e-f"}},
         {"n1,n2\nn3,n4\nn4,n5\n", {"n1-n2 n3-n4 n4-n5"}},
         {"null nan\nnan None\n", {"nan-None nan-null"}},
         {"a,b,1.250\nb,c,3.000\n", {"a-b*1.25 b-c*3"}},
         {"1 apple 3\n2 pear 3\n", {"1-apple*3 2-pear*3"}}});
}

TEST_CASE("matrices, and NetworkX's and igraph's lists") {
  check({
      {"0 1 0 0\n1 0 2 0\n0 2 0 0\n0 0 0 0\n", {"0-1 1-2*2 3"}},
      {"0 1 0\n0 0 1\n0 0 0\n", {"0>1 1>2"}, {"data.directed=true"}},
      {",a,b,c\na,0,2,\nb,2,0,1\nc,0,1,0\n", {"a-b*2 b-c"}},
      {"\"a\" \"b\" \"c\"\n\"a\" 0 2 0\n\"b\" 2 0 1\n\"c\" 0 1 0\n", {"a-b*2 b-c"}},
      {",0,1,2,3\n0,0,1,0,0\n1,1,0,0,0\n2,0,0,0,3\n3,0,0,3,0\n", {"0-1 2-3*3"}},
      {",x,y,z\na,0,2,0\nb,1,0,0\n", {"a~y*2 b~x"}, {"data.format=matrix"}},
      {",c,a,b\na,0,0,2\nb,1,2,0\nc,0,0,1\n", {"a-b*2 b-c"}},
      {"1 2 {'weight': np.float64(0.5)}\n2 3 {}\n", {"1-2*0.5 2-3"}},
      {"a b,c,{'note': \"x, 'weight': 9}\", 'weight': 2}\n", {"c-a b*2"}},
      {"a\tb\t{'w': 3, 't': 5}\n", {"a-b*3 @"}, {"data.weight=w", "data.time=t"}},
      {"#p\n# GMT x\n# \na b 1\nc {'weight': 2}\nc 0\nd 0\n", {"c-a b*2 d"}},
      {"#p\n# GMT x\n# \n1 2 3\n2 3 4\n", {"1-2 1-3 2-3 2-4"}},
      {"A b|O\nO|S j|R\nS j\nR\n", {"O-R O-A b O-S j"}, {}, "g.adjlist"},
      {"# a\nb 0.5\nc\n# b\nc 2\n", {"a-b*0.5 a-c b-c*2"}},
  });
  for (const std::string text : {",a,b,c\na,0,1,2\nb,1,0,1\nc,2,1,0\nTotal,3,2,3\n",
                                 ",A,B,C\na,0,1,2\nb,1,0,1\nc,2,1,0\n", ",a,b,c\na,#DIV/0!,1,2\nb,1,0,1\nc,2,1,0\n"})
    CHECK_SAYS(refusal({edges_file(text)}), "--set data.format=matrix");
  CHECK(readings({edges_file("who,x,y,z\na,0,2,0\nb,1,0,0\n")}, {}, graph_of).back() == "a~y*2 b~x");
  for (const std::string text : {"(0, 0) (0, 1) {}\n", "(0, 0),(0, 1)\n", "#p\n# GMT x\n(0, 0) (0, 1)\n(0, 1)\n"})
    CHECK(ids_text(load({edges_file(text)}).nodes) == "(0, 0)|(0, 1)|");
}

TEST_CASE("formats with attributes share their rules") {
  const std::string graphml =
      "<g:graphml xmlns:g='x'><g:key id='n' for='node' attr.name='name'/><g:key id='v' for='edge' "
      "attr.name='value'/><g:graph>"
      "<g:node id='1'><g:data key='n'>a</g:data></g:node><g:node id='2'><g:data key='n'>b</g:data></g:node>"
      "<g:edge source='1' target='2'><g:data key='v'>3</g:data><g:data "
      "key='k'>4</g:data></g:edge></g:graph></g:graphml>";
  check({
      {graphml, {"1-2*3"}},
      {graphml, {"a-b*4"}, {"data.id_attribute=name", "data.weight=k"}},
      {"<gexf><graph defaultedgetype='directed'><edges><edge source='a' target='b' weight='2' "
       "start='7'/></edges></graph></gexf>",
       {"a>b*2 @"},
       {"data.time=start"}},
      {"Creator \"x\"\ngraph\n[ node [ id 1 ] node [ id 2 graphics [ id 9 ] ] edge [ source 1 target 2 value 3 ] "
       "directed 1 ]",
       {"1>2*3"}},
      {"graph [ node [ id 0 label \"Zo&#235;\" ] node [ id 1 label \"b\" ] edge [ source 0 target 1 ] ]",
       {"b-Zo\xC3\xAB"}},
      {"*Vertices 4\n1 \"a\"\n2 \"b\"\n3 \"c\"\n4 \"d\"\n*Arcs\n*Edgeslist\n1 2 3\n*Edges\n2 3 5 c Red\n",
       {"a-b a-c b-c*5 d"}},
      {"*Vertices 3 1\n*Edges\n2 1\n1 3\n", {"1~2 1~3"}},
      {"*vertices 2\n*matrix\n0 4\n0 0\n", {"1>2*4"}},
      {"graph{a--b[weight=1e-05]}", {"a-b*1e-05"}},
      {"strict graph{a--b[weight=2]; b--a[weight=7]}", {"a-b*7"}},
      {"graph{x=y; {edge[weight=2] a:n--\"b\"+\"c\"} a--d}", {"a-d a-bc*2"}},
      {"graph{a--b[count=2,score=3]}", {"a-b", "a-b*2", "a-b*3"}},
  });
  CHECK_SAYS(refusal({edges_file(graphml)}, {"data.columns=source,target,value"}), "data.weight names");
  CHECK_SAYS(refusal({edges_file(graphml)}, {"data.weight=none"}), "no edge of");
  CHECK_SAYS(refusal({edges_file(graphml)}, {"data.id_attribute=label"}), "not every node");
  CHECK_SAYS(refusal({edges_file("*Vertices 2\n*Edges\n1 3\n")}), "edges.txt:3: found '3'");
  CHECK_SAYS(refusal({edges_file("*Vertices 2000000000\n")}), "expected a number from 1");
  CHECK_SAYS(refusal({edges_file("graph [ node [ id 1 ]")}), "not closed");
}

TEST_CASE("the ids of features are never a data frame's index, nor is its header a row") {
  CHECK(features_read("1 2\n", ",user_id,x\n0,2,5\n1,1,6\n") == Words{"1:0=6,|2:0=5,|"});
  CHECK(features_read("1 2\n", "name,id,x\n7,2,5\n8,1,6\n", {"data.feature_columns=x"}) == Words{"1:0=6,|2:0=5,|"});
  CHECK(features_read("0 1\n", "0,1,2,3\n1,1,0,0\n1,0,0,0\n") == Words{"0:0=1,1=1,|1:0=1,|"});
  CHECK(features_read("1 2\n", ",Kunde\t,x\n0,3,5\n1,1,6\n2,2,7\n") ==
        Words{"1:0=6,|2:0=7,|3:0=5,|", "0:0=3,1=5,|1:0=1,1=6,|2:0=2,1=7,|"});
  CHECK(features_read("0 1\n", "0.0 5\n1.0 6\n2.0 7\n3.0 8\n") ==
        Words{"0:0=5,|1:0=6,|2:0=7,|3:0=8,|", "0:1=5,|1:0=1,1=6,|2:0=2,1=7,|3:0=3,1=8,|"});
  CHECK(features_read("0 1\n", "1.5,2\n,\n2.5,3\n") ==
        Words{"0:0=1.5,1=2,|1:|2:0=2.5,1=3,|", "0:0=1.5,1=2,|1:0=2.5,1=3,|"});
  CHECK(features_read("a b\n", "id,town,x\na,Rome,1\nb,Oslo,2\n") == Words{"a:0=1,|b:0=2,|"});
  CHECK(features_read("a b\n", "id,x,y\na,,1\nb,2,NA\n") == Words{"a:0=nan,1=1,|b:0=2,1=nan,|"});
  CHECK(features_read("a b\n", "a 1\n\"a\" 2\n\"\" 3\nb 4\n") == Words{"a:0=1,|b:0=4,|\"\":0=3,|\"a\":0=2,|"});
}

TEST_CASE("a label is never a feature") {
  const Scratch scratch;
  const std::string nodes = scratch.write("nodes.csv", "id,x,kind,y\na,1,0,2\nb,3,1,4\n");
  Words settings{"data.features=" + nodes, "data.labels=" + nodes, "data.label_columns=1,3"};
  CHECK(load({edges_file("a b\n")}, settings).features.names == Words{"x", "y"});
  settings.emplace_back("data.feature_columns=2-4");
  CHECK_SAYS(refusal({edges_file("a b\n")}, settings), "never a feature");
  CHECK(features_read("a b\n", "id,label,x\na,cat,1\nb,dog,2\n") == Words{"a:0=1,|b:0=2,|"});
}

TEST_CASE("new features are matched to the model's by name") {
  const Scratch scratch;
  const auto read = [&](const std::string& text) {
    const io::FeaturedNodes found =
        io::load_features(world(), scratch.write("new.csv", text), settings_with().data, 2, false, {"x", "y"});
    return features_text(found.nodes, found.features);
  };
  for (const std::string text : {"id,y,x\na,2,1\nb,4,3\n", "Y,label,id,x\n2,0,a,1\n4,1,b,3\n", "a,1,2\nb,3,4\n"})
    CHECK(read(text) == "a:0=1,1=2,|b:0=3,1=4,|");
  CHECK_SAYS(failure_of([&] { read("id,x,z\na,1,2\n"); }), "the feature 'y'");
  CHECK_SAYS(failure_of([&] { read("id,x,y,z\na,1,2,3\n"); }), "the column 'z'");
}

TEST_CASE("labels without ids go to the nodes by number") {
  const auto labels = [](const std::string& edges, const std::string& text) {
    return readings({edges_file(edges), {"data.labels", "labels.txt", text}}, {}, [](const Dataset& dataset) {
      return fmt::format("{}", fmt::join(world().concatenate(dataset.labels.of_node.columns), ""));
    });
  };
  CHECK(labels("1, 2\n2, 3\n", "0\n1\n0\n") == Words{"010"});
  CHECK(labels("0 1\n1 2\n", "label\nb\na\nNA\n") == Words{"10", "102"});
  CHECK(labels("0 1\n1 2\n", "0\n1\n1\n0\n") == Words{"011", "01", "110"});
}

TEST_CASE("any id that is written reads back") {
  for (const std::string id : {"\"5 inch", "=1+1", "'=1+1", "@user", "-3", "+A1(2)", "#tag", " a ", "a\tb", "a\nb",
                               "NA", "it's", "\xEF\xBB\xBFx"}) {
    const std::string cell = io::as_cell(id);
    INFO(cell);
    const std::string ids = ids_text(load({edges_file("source\ttarget\n" + cell + "\ta-longer-id\n")}).nodes);
    CHECK(ids == id + "|a-longer-id|");
    CHECK(cell.find("\"=") == std::string::npos);
  }
  CHECK(io::printable("a\t\x1B[2J\xC2\x9B\xC3\xA9\n") == "a\t\\x1b[2J\\x9b\xC3\xA9\n");
}

TEST_CASE("ranks that see different copies of a file stop") {
  if (world().is_alone()) return;
  const Scratch scratch;
  const auto refusal_with = [&](const std::string& copy) {
    const std::array paths{scratch.write("a", "1 2\n2 3\n"), scratch.write("b", copy)};
    const Path before = std::filesystem::current_path();
    const Path host = scratch / std::to_string(world().rank());
    create_directories(host);
    copy_file(paths[world().rank() == world().size() - 1 ? 1 : 0], host / "edges",
              std::filesystem::copy_options::overwrite_existing);
    current_path(host);
    std::string message = refusal({}, {"data.edges=edges"});
    current_path(before);
    return message;
  };
  CHECK(refusal_with("1 2\n2 3\n").empty());
  CHECK_SAYS(refusal_with("1 2\n2 4\n"), "the ranks see different files");
}

}  // namespace
}  // namespace krein::test
