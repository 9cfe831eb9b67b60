#include <cstdlib>

#include "support/facts.hpp"

namespace krein::test {
namespace {

TEST_CASE("published files load to their counts") {
  const char* folder = std::getenv("KREIN_DATA");
  if (folder == nullptr) {
    MESSAGE("skipped: no KREIN_DATA names a folder of real graphs");
    return;
  }
  const Path data = folder;
  struct Published {
    const char* edges;
    Index node_count;
    Index edge_count;
    const char* features = nullptr;
  };
  for (const Published& file :
       std::initializer_list<Published>{{"linqs/WebKB.cites", 877, 1388, "linqs/WebKB.content.gz"},
                                        {"linqs/cora.cites", 2708, 5278, "linqs/cora.content.gz"},
                                        {"linqs/citeseer.cites", 3327, 4552, "linqs/citeseer.content.gz"},
                                        {"snap/ca-GrQc.txt", 5242, 14484},
                                        {"snap/email-Enron.txt.gz", 36692, 183831},
                                        {"snap/dblp.csv.gz", 317080, 1049866},
                                        {"musae/PTBR_edges.csv", 1912, 31299, "musae/PTBR.json"},
                                        {"dblp/DBLP.edge", 12213, 131713},
                                        {"matrix-market/ca-GrQc.mtx", 5242, 14484},
                                        {"matrix-market/ca-netscience.mtx", 379, 914},
                                        {"graphml/got-network.graphml", 107, 352},
                                        {"graphml/DB_HCI_small.graphml", 58, 91},
                                        {"dot/lesmis.dot", 77, 254},
                                        {"dot/karate.dot", 34, 78},
                                        {"adjacency-list/karate.adjlist", 34, 78}}) {
    INFO(std::string(file.edges));
    Arguments arguments{"--edges", data / "as-published" / file.edges};
    if (file.features != nullptr)
      arguments.insert(arguments.end(), {"--features", data / "as-published" / file.features});
    const nlohmann::json facts = inspect(arguments);
    CHECK(facts["nodes"] == file.node_count);
    CHECK(facts["edges"] == file.edge_count);
    if (file.features != nullptr) CHECK(inspect(arguments, 3) == facts);
  }
}

}  // namespace
}  // namespace krein::test
