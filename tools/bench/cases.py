"""The cases: what Krein runs, what it is set beside, and the targets. Some set Krein beside another run of Krein."""

from dataclasses import dataclass
from typing import Any

from bench import baselines, ranking, triples
from bench import krein_side as krein
from bench import peer_side as peer
from bench import python_side as python
from bench.inputs import FULL_DBLP
from bench.krein_side import ALL_EDGES
from bench.targets import (
    WITHIN_SEED_SPREAD,
    Target,
    ahead,
    at_least,
    at_most,
    faster,
    near,
    ratio,
    same_answers,
    sooner,
)

Side = tuple[Any, ...]  # a function of one of the sides, and its arguments after the workbench


@dataclass(frozen=True)
class Case:
    name: str
    about: str
    seconds: tuple[int, int]  # roughly, for each side, scoring included
    krein: Side
    peer: Side | None
    targets: list[Target]
    slow: bool = False  # run only when named


PAPER = "paper/wips model.dim=100"
BRIEFLY = "train.steps=1500 validate.every=1500 validate.queries=100 evaluate.queries=0"
PAPER_STEPS = f"{PAPER} {BRIEFLY}"
PAPER_AUC = {"dblp-coauthor": 93.3, "wordnet-words": 93.2}  # what that recipe reaches on the graph's split
MDS = f"method=mds model.dim=2 {ALL_EDGES}"
GAE = "model.encoder=gcn model.similarity=ips model.hidden=[32] model.dim=16 loss.kind=logistic"
SMALL_RMAT, LARGE_RMAT = (krein.rmat, 800_000, 10_000_000), (krein.rmat, 8_000_000, 100_000_000)
GENSIM = (peer.table, "blogcatalog", "deepwalk", 10)
BIGGRAPH = (peer.table, "com-dblp", "biggraph")
LONG_ENRON = (krein.held_out, "enron", "method=link train.passes=40")
SAME_F1 = [ahead("micro"), ahead("macro")]

# fmt: off
FEATURES = [
    *(Case(f"step-{graph}", "a step of the paper's recipe, K=100; PyTorch", (3, 5),
           (krein.steps, graph, PAPER_STEPS), (peer.pytorch, graph, PAPER_STEPS), [faster(times)])
      for graph, times in (("wordnet-words", 2.5), ("webkb", 5), ("dblp-coauthor", 3))),
    Case("scan", "exact AUC of all nodes of wordnet-words; the bare matrix product", (4, 0),
         (krein.scan,), (peer.product,), [ratio("seconds", 3, upper=True)]),
    *(Case(f"auc-{graph}", "the tuned config, on unseen nodes", (20, 0),
           (krein.unseen, graph, graph), None, [at_least("auc", auc)])
      for graph, auc in (("webkb", 91), ("dblp-coauthor", 94.3), ("wordnet-words", 96.2))),
    *(Case(f"defaults-{graph}", "no config; the tuned config", (20, 0),
           (krein.unseen, graph, ""), (krein.unseen, graph, graph), [ahead("auc", -1)])
      for graph in ("webkb", "dblp-coauthor", "wordnet-words")),
    *(Case(f"defaults-{graph}", "no config; two points over the paper's recipe", (8, 0),
           (krein.unseen, graph, ""), None, [at_least("auc", auc + 2)])
      for graph, auc in (("cora", 83.1), ("dblp-citation", 85.1))),
    *(Case(f"alike-{graph}", "no config; the cosine of the features", (0, 10),
           (krein.unseen, graph, ""), (baselines.alike_features, graph), [ahead("auc")])
      for graph in ("webkb", "dblp-coauthor", "wordnet-words", "cora", "dblp-citation")),
    *(Case(f"recipe-{graph}", f"time to AUC {auc}; PyTorch running the same recipe", (2, 5),
           (krein.unseen, graph, f"quick/{graph}"), (peer.replay, graph, f"quick/{graph}"),
           [at_least("auc", auc), sooner(2)])
      for graph, auc in PAPER_AUC.items()),
    *(Case(f"paper-{graph}", f"time to AUC {auc}; PyTorch running the paper's recipe", (0, 45),
           (krein.unseen, graph, f"quick/{graph}"), (peer.pytorch, graph, f"{PAPER} validate.every=500", auc),
           [at_least("auc", auc), sooner(15)], slow=True)
      for graph, auc in PAPER_AUC.items()),
    Case("bf16", "the quick wordnet-words config with bf16 products; with float", (2, 2),
         (krein.unseen, "wordnet-words", "quick/wordnet-words train.precision=bf16"),
         (krein.unseen, "wordnet-words", "quick/wordnet-words train.precision=float"), [ahead("auc", -0.1)]),
]

RANKING = [
    *(Case(f"links-{graph}" + "-plain" * (has_features and not used),
           "missing links with no config" + ", with features" * used + "; the best way of counting", (seconds, 5),
           (ranking.links, graph, used), (ranking.counted_links, graph), [at_least("mrr", mrr), ahead("mrr")])
      for graph, has_features, mrr, seconds in (
          ("cora", True, 0.32, 3), ("dblp-citation", True, 0.2, 15), ("dblp-coauthor", True, 0.46, 15),
          ("blogcatalog", False, 0.085, 15), ("ppi", False, 0.145, 3), ("enron", False, 0.4, 10),
          ("com-dblp", False, 0.74, 20))
      for used in sorted({False, has_features})),
    Case("recall-gowalla", "recommendations with no config; counting by RP3-beta", (20, 40),
         (ranking.recommendations, "gowalla", ""), (baselines.counted_recommendations, "gowalla"),
         [at_least("recall20", 0.2), ahead("recall20")]),
    *(Case(f"als-{graph}", "time to the recall of implicit's ALS, tuned on gowalla's training edges", (10, 25),
           (ranking.recommendations, graph, "train.passes=2"), (ranking.least_squares, graph, 256, 300, 100, 6),
           [ahead("recall20"), sooner(2)])
      for graph in ("gowalla", "amazon-cds")),
    Case("later-coauthors", "DBLP to 2015, recall of later co-authors; Adamic-Adar with time decay", (8, 10),
         (ranking.later_coauthors,), (ranking.decayed_adamic_adar,), [ratio("recall20", 1.15)]),
]

HIERARCHIES = [
    Case("wordnet-mammals", "hyperbolic reconstruction, K=5", (5, 0),
         (krein.hierarchy, "mammal.n.01", "wordnet-mammals"), None,
         [at_most("rank", 1.15), at_least("map", 0.98), at_most("seconds", 10)]),
    Case("wordnet-nouns", "hyperbolic reconstruction, K=10", (320, 0),
         (krein.hierarchy, "", "wordnet-nouns"), None,
         [at_most("rank", 2.9), at_least("map", 0.93), at_most("seconds", 330)], slow=True),
]

SCALE = [
    Case("biggraph", "com-dblp, K=128, one rank; PyTorch-BigGraph", (15, 40),
         (krein.table, "com-dblp", "com-dblp"), BIGGRAPH, [at_least("mrr", 0.496), sooner(6)]),
    Case("biggraph-ranks", "com-dblp, K=128, two ranks; PyTorch-BigGraph", (15, 0),
         (krein.table, "com-dblp", "com-dblp", 2), BIGGRAPH, [at_least("mrr", 0.496), sooner(6)]),
    Case("long-com-dblp", "the same, trained longer", (70, 0),
         (krein.table, "com-dblp", "long/com-dblp"), None, [at_least("mrr", 0.6)], slow=True),
    Case("ranks-com-dblp", "two ranks; one, of one thread", (0, 12),
         (krein.timed, "com-dblp", "com-dblp", 2), (krein.timed, "com-dblp", "com-dblp threads=1"), [faster(1.6)]),
    *(Case(name, f"{about} on wordnet-words, two ranks; one, of one thread", (3, 3),
           (krein.steps, "wordnet-words", recipe, 2), (krein.steps, "wordnet-words", f"{recipe} threads=1"),
           [faster(times)])
      for name, about, recipe, times in (
          ("ranks-paper", "the paper's step at a batch of 128", f"{PAPER_STEPS} sample.batch=128", 1.7),
          ("ranks-wordnet-words", "the tuned config's step", f"wordnet-words {BRIEFLY}", 1.6))),
    Case("ranks-quality", "AUC on dblp-coauthor at 4 and 8 ranks; five seeds at one", (10, 5),
         (krein.repeated, "dblp-coauthor", "quick/dblp-coauthor", (1,), (4, 8)),
         (krein.repeated, "dblp-coauthor", "quick/dblp-coauthor", (1, 2, 3, 4, 5), (1,)), [WITHIN_SEED_SPREAD]),
    Case("ranks-many", "MRR of a table on enron after 40 passes, on 64 ranks; on one", (60, 10),
         (*LONG_ENRON, 64), (*LONG_ENRON, 1),
         [ahead("mrr", -0.005)], slow=True),
    *(Case(f"serial-{name}", f"the serial share of a step on {graph}", (3, 0),
           (krein.serial_share, graph, with_features, recipe), None, [at_most("share", 0.02)])
      for name, graph, with_features, recipe in (
          ("table", "com-dblp", False, "method=link"), ("walks", "com-dblp", False, "method=deepwalk"),
          ("dense", "wordnet-words", True, "model.encoder=mlp"), ("sparse", "dblp-coauthor", True, "model.encoder=mlp"),
          ("gcn", "dblp-coauthor", True, "model.encoder=gcn"), ("triples", "fb15k-237", False, "method=link"))),
    Case("placement", "com-dblp on four ranks, long enough to be placed by community; too short to be", (20, 10),
         (krein.timed, "com-dblp", "com-dblp train.passes=6", 4), (krein.timed, "com-dblp", "com-dblp", 4),
         [ratio("bytes_per_step", 0.9, upper=True)]),
    Case("rmat", "R-MAT, 100 million edges, K=64; a tenth of it", (60, 8),
         LARGE_RMAT, SMALL_RMAT,
         [at_least("edges_loaded_per_second", 1e7), at_most("peak_over_tables_and_adjacency", 1.3),
          ratio("peak_bytes", 12, upper=True), ratio("pass_seconds", 15, upper=True)], slow=True),
    Case("rmat-ranks", "R-MAT, 100 million edges: the largest of four ranks; one rank", (50, 0),
         (*LARGE_RMAT, 4), LARGE_RMAT, [ratio("peak_bytes", 0.35, upper=True)], slow=True),
]

WALKS = [
    Case("deepwalk-blogcatalog", "DeepWalk, K=128; gensim", (8, 45),
         (krein.table, "blogcatalog", "blogcatalog"), GENSIM, [*SAME_F1, sooner(15)]),
    Case("long-blogcatalog", "the same, trained longer; gensim", (40, 0),
         (krein.table, "blogcatalog", "long/blogcatalog"), GENSIM,
         [at_least("micro", 42), at_least("macro", 28), sooner(1)]),
    Case("deepwalk-ppi", "no setting but the method; gensim", (6, 12),
         (krein.table, "ppi", "method=deepwalk"), (peer.table, "ppi", "deepwalk", 10), SAME_F1),
    *(Case(f"node2vec-{graph}", f"p={p}, q={q}; PecanPy", seconds,
           (krein.table, graph, f"blogcatalog method=node2vec walk.p={p} walk.q={q}"),
           (peer.table, graph, "node2vec", p, q), [*SAME_F1, sooner(15)])
      for graph, p, q, seconds in (("ppi", 4, 1, (4, 19)), ("blogcatalog", 0.25, 0.25, (8, 75)))),
    Case("deepwalk-com-dblp", "no setting but the method, on tables that do not fit the cache; gensim", (40, 1900),
         (krein.table, "com-dblp", "method=deepwalk"), (peer.table, "com-dblp", "deepwalk", 10),
         [ahead("mrr"), sooner(10)], slow=True),
]

KNOWLEDGE = [
    *(Case(f"triples-{config}", "the config, on the test triples from both ends", (seconds, 0),
           (triples.completion, graph, config), None,
           [at_least("mrr", mrr), *([] if "hyperbolic" in config else [at_most("error", 1e-3)])], slow=True)
      for graph, config, mrr, seconds in (("wn18rr", "wn18rr", 0.51, 90), ("fb15k-237", "fb15k-237", 0.39, 200),
                                          ("wn18rr", "wn18rr-hyperbolic", 0.475, 200))),
    *(Case(f"triples-defaults-{graph}", "no config; the config", (40, 0),
           (triples.completion, graph, ""), (triples.completion, graph, graph), [ahead("mrr", -0.02)], slow=True)
      for graph in ("wn18rr", "fb15k-237")),
    Case("triples-defaults-umls", "no config", (2, 0),
         (triples.completion, "umls", ""), None, [at_most("error", 1e-3)]),
    *(Case(f"triples-{name}-{graph}", f"time to the MRR of {about}, by the vectors alone", (5, 60),
           (triples.completion, graph, f"quick/{graph}"), (triples.peer, name, graph, *settings),
           [ahead("mrr"), sooner(times)], slow=True)
      for name, about, times, graph, settings in (
          ("biggraph_triples", "PyTorch-BigGraph", 10, "wn18rr", (200, 0.3, 500, 10)),
          ("biggraph_triples", "PyTorch-BigGraph", 10, "fb15k-237", (100, 0.1, 500, 5)),
          ("keen", "PyKEEN", 20, "wn18rr", (32, 0.5, 0.01, 2)),
          ("keen", "PyKEEN", 20, "fb15k-237", (50, 0.3, 0.01, 2)))),
]

CLASSICAL = [
    Case("eigenmaps", "all of com-dblp, K=32; SciPy's eigsh", (15, 40),
         (krein.eigenmaps, FULL_DBLP), (peer.eigenmaps, FULL_DBLP), [near("eigenvalues", 1e-6), sooner(4)]),
    Case("spreading", "all of com-dblp, 32 classes, 50 rounds, solver alone; SciPy", (4, 3),
         (krein.spreading, FULL_DBLP, 0.9, 50), (peer.spreading, FULL_DBLP, 0.9, 50), [same_answers(0.99), sooner(5)]),
    Case("mds-cora", "the largest component, K=2; scikit-learn's SMACOF", (3, 7),
         (krein.mds, "cora", MDS), (peer.smacof, "cora"), [ratio("stress", 1, upper=True), sooner(20)]),
    Case("mds-com-dblp", "all of it, K=2", (30, 0),
         (krein.timed, FULL_DBLP, MDS), None, [at_most("seconds", 60)]),
    Case("netmf", "blogcatalog, K=128, window 10; dense SciPy and scikit-learn", (9, 10),
         (krein.table, "blogcatalog", f"method=netmf model.dim=128 walk.window=10 {ALL_EDGES}"),
         (peer.table, "blogcatalog", "netmf"), [ahead("micro", -0.2), sooner(3)]),
    Case("gae", "the graph autoencoder on cora, pooled AUC; PyTorch Geometric", (1, 5),
         (krein.autoencoder, "cora", GAE), (peer.autoencoder, "cora"), [ahead("auc"), sooner(5)]),
    Case("gae-wips", "the same with WIPS and our defaults", (4, 0),
         (krein.autoencoder, "cora", "model.encoder=gcn model.similarity=wips"), (peer.autoencoder, "cora"),
         [ahead("auc", 2)]),
    *(Case(f"supervised-{graph}", "logistic regression on supervised vectors; on unsupervised ones", (8, 8),
           (krein.classified, graph, "loss.label_weight=0.2"), (krein.classified, graph, ""), [ahead("accuracy")])
      for graph in ("cora", "dblp-citation")),
]

QUERIES = [
    Case("top-ten", "all nodes of wordnet-words; Faiss's exact index, whole process and search alone", (1, 2),
         (krein.top_ten,), (peer.faiss,), [same_answers(0.999), sooner(2), sooner(2, "search_seconds")]),
    Case("embed", "wordnet-words through the paper's encoder; PyTorch", (1, 2),
         (krein.embed,), (peer.inference,), [at_most("error", 0.02), sooner(2)]),
    Case("one-query", "the neighbours of one node of com-dblp", (2, 0),
         (krein.one_query, "com-dblp", "com-dblp"), None, [at_most("seconds", 0.5)]),
    Case("start-up", "the karate club with no config", (1, 0),
         (krein.timed, "karate", ""), None, [at_most("seconds", 0.5)]),
]

PYTHON = [
    Case("python-import", "import krein, after NumPy", (2, 0), (python.start_up,), None, [at_most("seconds", 0.1)]),
    Case("python-frame", "a frame of 10 million integer edges, to the first step; the same as text", (10, 6),
         (python.first_step, "frame"), (python.first_step, "text"), [sooner(2)]),
    *(Case(f"python-node2vec-{graph}", f"from NetworkX, import to vectors, p={p}, q={q}; PecanPy", seconds,
           (python.node2vec, "krein", graph, p, q), (python.node2vec, "pecanpy", graph, p, q),
           [*SAME_F1, sooner(20)], slow)
      for graph, p, q, seconds, slow in (("ppi", 4, 1, (4, 19), False), ("blogcatalog", 0.25, 0.25, (8, 75), True))),
    Case("python-one-query", "top 10 of one node of a loaded com-dblp, by similarity and by default; Faiss", (15, 3),
         (python.served, "one_query"), (python.faiss, 0), [sooner(2), at_most("default_seconds", 0.01)]),
    *(Case(f"python-{name}", f"top 10 by similarity of {about} of a loaded com-dblp; Faiss's search alone", seconds,
           (python.served, "many_queries", every), (python.faiss, every), [sooner(2)], every == 1)
      for name, about, every, seconds in (("many-queries", "a tenth of the nodes", 10, (6, 12)),
                                          ("all-queries", "all nodes", 1, (50, 110)))),
    *(Case(f"python-{verb}", f"{about} of a loaded com-dblp", (3, 0),
           (python.served, "million", verb), None, [at_most("times_floor", 3)])
      for verb, about in (("score", "scoring a million pairs"), ("vectors", "reading a million vectors"))),
]
# fmt: on

CASES = RANKING + KNOWLEDGE + FEATURES + HIERARCHIES + SCALE + WALKS + CLASSICAL + QUERIES + PYTHON
