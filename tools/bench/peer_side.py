"""The peer's side of each kind of case. `seconds` is the whole process's unless a docstring says otherwise."""

from bench import inputs, quality
from bench.workbench import CONFIGS, Figures, Run, Workbench, recipe_arguments


def served(bench: Workbench) -> Run:
    """The model that both sides answer queries from: the paper's shape, briefly trained on all of wordnet-words."""
    recipe = "paper/wips model.dim=100 train.steps=300 split.kind=none evaluate.queries=0"
    return bench.train(inputs.with_features(bench, "wordnet-words"), recipe)


def neural(bench: Workbench, graph: str, *arguments: object) -> Figures:
    files = *inputs.with_features(bench, graph), "--split", inputs.file(bench, graph, "split.tsv")
    figures = bench.peer("neural", *arguments, *files)
    figures["seconds"] -= figures.pop("unclocked_seconds")
    return figures


def pytorch(bench: Workbench, graph: str, recipe: str, target: float = 0) -> Figures:
    """With a target, the time until the test AUC reaches it, or of the whole recipe if it never does."""
    return neural(bench, graph, *recipe_arguments(recipe), "--target", target)


def replay(bench: Workbench, graph: str, recipe: str) -> Figures:
    """PyTorch on the resolved config of Krein's run, so that it also follows what Krein chose from the data."""
    return neural(bench, graph, bench.train(inputs.with_split(bench, graph), recipe).folder / "config.yaml")


def product(bench: Workbench) -> Figures:
    """`seconds` is that of all pairs of wordnet-words at K=100, at the rate of the best tile."""
    return bench.peer("product", 30116, 100)


def table(bench: Workbench, graph: str, name: str, *arguments: object) -> Figures:
    out = bench.new_path(f"{name}.h5")
    return bench.peer(name, inputs.edges(bench, graph), out, *arguments) | quality.scored(bench, graph, out)


def eigenmaps(bench: Workbench, graph: str) -> Figures:
    return bench.peer("eigenmaps", inputs.edges(bench, graph), bench.new_path("eigenmaps.h5"))


def spreading(bench: Workbench, graph: str, alpha: float, rounds: int) -> Figures:
    """`seconds` is the solver's."""
    labels, out = bench.once(inputs.random_labels, graph), bench.new_path("spread.tsv")
    figures = bench.peer("spreading", inputs.edges(bench, graph), labels, out, alpha, rounds)
    return figures | {"answers": quality.answers(out.read_text(), 0, 1)}


def smacof(bench: Workbench, graph: str) -> Figures:
    edges, out = bench.once(inputs.largest_component, graph), bench.new_path("smacof.h5")
    return bench.peer("smacof", edges, out) | {"stress": quality.stress(out, edges)}


def autoencoder(bench: Workbench, graph: str) -> Figures:
    train, present, absent = bench.once(inputs.edge_split, graph)
    out = bench.new_path("autoencoder.h5")
    figures = bench.peer("autoencoder", train, inputs.file(bench, graph, "features.*"), out)
    return figures | {"auc": quality.pooled_auc(out, present, absent)}


def faiss(bench: Workbench) -> Figures:
    out = bench.new_path("neighbors.tsv")
    figures = bench.peer("flat_index", bench.export(served(bench)), out)
    return figures | {"answers": quality.answers(out.read_text(), 0, 2)}


def inference(bench: Workbench) -> Figures:
    features = inputs.file(bench, "wordnet-words", "features.*")
    return bench.peer("inference", CONFIGS / "paper/wips.yaml", 100, features, bench.new_path("inferred.h5"))
