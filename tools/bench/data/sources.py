"""Where each graph is published, whose it is, and how it is built."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.data import builders
from bench.data.tables import Tables

GITHUB = "https://raw.githubusercontent.com"
CAN = f"{GITHUB}/mengzaiqiao/CAN/4556b82b7db3a6e16e2b9c00046013efd8a46994/data"
CONVE = f"{GITHUB}/TimDettmers/ConvE/master"
LINQS = "https://linqs-data.soe.ucsc.edu/public/lbc"
NGCF = f"{GITHUB}/xiangwang1223/neural_graph_collaborative_filtering/master/Data/gowalla"
SNAP = "https://snap.stanford.edu"
ULTRAGCN = f"{GITHUB}/reczoo/RecZoo/fd2379d3b5df99d23513a8c423c083d27a45126d/data/AmazonCDs_m1"


@dataclass(frozen=True)
class Source:
    credit: str
    build: Callable[..., Tables]  # of the downloaded files, in order
    folder: str  # where those are kept
    urls: tuple[str, ...]


SOURCES = {
    "webkb": Source("Craven et al. 1998, as edited by LINQS", builders.webkb, "linqs", (f"{LINQS}/WebKB.tgz",)),
    "cora": Source("Sen et al. 2008, LINQS", builders.cora, "linqs", (f"{LINQS}/cora.tgz",)),
    "dblp-coauthor": Source("Meng et al. 2019", builders.coauthors, "dblp", (f"{CAN}/DBLP.edge", f"{CAN}/DBLP.node")),
    "dblp-citation": Source(
        "Bojchevski and Günnemann 2018",
        builders.citations,
        "graph2gauss",
        ("https://github.com/abojchevski/graph2gauss/raw/master/data/dblp.npz",),
    ),
    "wordnet-words": Source(
        "WordNet 3.0, Princeton University; GloVe, Pennington et al. 2014",
        builders.words,
        "glove",
        ("https://nlp.stanford.edu/data/glove.6B.zip",),
    ),
    "blogcatalog": Source(
        "Tang and Liu 2009, from DeepWalk's repository",
        builders.labelled,
        "deepwalk",
        (f"{GITHUB}/phanein/deepwalk/abe220b60dd08bb270aa08cb19f2050feb9b1664/example_graphs/blogcatalog.mat",),
    ),
    "ppi": Source(
        "Grover and Leskovec 2016, from BioGRID", builders.labelled, "snap", (f"{SNAP}/node2vec/Homo_sapiens.mat",)
    ),
    "com-dblp": Source(
        "Yang and Leskovec 2012, SNAP",
        builders.com_dblp,
        "snap",
        (f"{SNAP}/data/bigdata/communities/com-dblp.ungraph.txt.gz",),
    ),
    "enron": Source("Klimt and Yang 2004, SNAP", builders.enron, "snap", (f"{SNAP}/data/email-Enron.txt.gz",)),
    "gowalla": Source(
        "Cho et al. 2011, as split by Wang et al. 2019",
        builders.interactions,
        "gowalla",
        (f"{NGCF}/train.txt", f"{NGCF}/test.txt"),
    ),
    "amazon-cds": Source(
        "He and McAuley 2016, as split for UltraGCN",
        builders.interactions,
        "amazon-cds",
        (f"{ULTRAGCN}/train.txt", f"{ULTRAGCN}/test.txt"),
    ),
    "wn18rr": Source("Dettmers et al. 2018", builders.triples, "conve", (f"{CONVE}/WN18RR.tar.gz",)),
    "fb15k-237": Source(
        "Toutanova and Chen 2015",
        builders.triples,
        "microsoft",
        ("https://download.microsoft.com/download/8/7/0/8700516A-AB3D-4850-B4BB-805C515AECE1/FB15K-237.2.zip",),
    ),
    "umls": Source(
        "Kok and Domingos 2007, as split by Dettmers et al. 2018", builders.triples, "conve", (f"{CONVE}/umls.tar.gz",)
    ),
}
