"""Pictures of the nodes, as SVG: pointing at a node shows its id."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import triu
from sklearn.manifold import TSNE

from .markup import GREY, PALETTE, Markup, card, legend, tag
from .run import Floats, Indices, Run, sample
from .scores import commonest_classes

MOST_NODES = 2000
MOST_EDGES = 5000
MOST_NAMES = 24
RADIUS = 280  # in the picture's units, in which a letter is about 6 wide and 13 high
MARGIN = 20


@dataclass(frozen=True)
class Colouring:
    fills: list[str]
    legend: Markup


def branches(run: Run) -> Indices:
    """The largest hubs that at most a third of the nodes link to, and that do not link to a larger one of them."""
    edges = run.graph.edges
    degrees = edges.getnnz(axis=0)
    candidates = np.flatnonzero((degrees > 1) & (degrees <= run.graph.nodes / 3))
    chosen: list[int] = []
    for hub in candidates[np.argsort(-degrees[candidates], kind="stable")][: 20 * len(PALETTE)]:
        if not np.isin(edges[hub].indices, chosen).any():
            chosen.append(hub)
    return np.array(chosen[: len(PALETTE)], np.intp)


def colouring(run: Run, nodes: Indices) -> Colouring:
    """Each node by the commonest of its classes. A directed graph without classes is coloured by its branches."""
    graph, classes = run.graph, commonest_classes(run, len(PALETTE))
    if len(classes) > 1:
        members, titles = graph.labels[nodes][:, classes].toarray(), [graph.classes[index] for index in classes]
    elif graph.directed and len(hubs := branches(run)) > 1:
        members = graph.edges[nodes][:, hubs].toarray() | (nodes[:, None] == hubs)
        titles = ["→ " + run.ids(hub)[0] for hub in hubs[:, None]]
    else:
        return Colouring([PALETTE[0]] * len(nodes), Markup())
    fills = [PALETTE[marks.argmax()] if marks.any() else GREY for marks in members]
    entries = [*zip(titles, PALETTE, strict=False), ("other", GREY)]
    return Colouring(fills, legend((name, fill) for name, fill in entries if fill in fills))


def dots(points: Floats, sizes: Floats, fills: list[str], ids: list[str]) -> Iterator[Markup]:
    for (x, y), size, fill, name in zip(RADIUS * points, sizes, fills, ids, strict=True):
        yield tag("circle", tag("title", name), cx=f"{x:.1f}", cy=f"{y:.1f}", r=f"{size:.1f}", fill=fill, class_="node")


def picture(*content: Markup) -> Markup:
    half = RADIUS + MARGIN
    return tag("svg", *content, viewBox=f"{-half} {-half} {2 * half} {2 * half}")


def how_many(run: Run, nodes: Indices) -> str:
    total = run.graph.nodes
    return f"All {total:,} nodes" if len(nodes) == total else f"{len(nodes):,} of {total:,} nodes"


def principal_plane(vectors: Floats) -> Floats:
    """The vectors in the plane through the origin that keeps most of their length."""
    if vectors.shape[1] > 2:
        vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -2:]
    return np.pad(vectors, ((0, 0), (0, 2 - vectors.shape[1])))


def scatter(run: Run) -> Markup:
    nodes = sample(np.arange(run.graph.nodes), MOST_NODES)
    vectors = run.vectors(nodes)
    if vectors.shape[1] > 2 and len(np.unique(vectors, axis=0)) >= 10:
        perplexity = min(30, (len(nodes) - 1) / 3)
        points, method = TSNE(perplexity=perplexity, init="pca", random_state=0).fit_transform(vectors), "t-SNE"
    else:
        points, method = principal_plane(vectors), "their principal plane"
    points = points - (points.max(axis=0) + points.min(axis=0)) / 2
    points = points / (np.abs(points).max() or 1)
    colours = colouring(run, nodes)
    sizes = np.full(len(nodes), np.clip(130 / np.sqrt(len(nodes)), 3, 7))
    caption = f"{how_many(run, nodes)}, placed by {method}, which sees distances between vectors and not model scores."
    drawing = picture(*dots(points, sizes, colours.fills, run.ids(nodes)))
    return card(f"Map of {run.name}", drawing, colours.legend, caption=caption)


def disk_points(run: Run, nodes: Indices) -> Floats:
    vectors = run.vectors(nodes)
    if run.settings["model.similarity"] == "lorentz":
        vectors = vectors[:, 1:] / (1 + vectors[:, :1])
    flat = principal_plane(vectors)
    stretch = np.linalg.norm(vectors, axis=1) / np.maximum(np.linalg.norm(flat, axis=1), 1e-12)
    return np.asarray(flat * stretch[:, None])


def geodesic(p: Floats, q: Floats) -> str:
    """The SVG path of the arc through p and q that meets the unit circle at right angles."""
    (px, py), (qx, qy) = RADIUS * p, RADIUS * q
    cross = p[0] * q[1] - p[1] * q[0]
    if abs(cross) < 1e-4:
        return f"M{px:.1f} {py:.1f}L{qx:.1f} {qy:.1f}"
    # Its centre c has |c|^2 = r^2 + 1, so that 2 c.p = |p|^2 + 1, and the same for q.
    centre = np.linalg.solve(2 * np.array([p, q]), [p @ p + 1, q @ q + 1])
    radius = RADIUS * np.linalg.norm(centre - p)
    return f"M{px:.1f} {py:.1f}A{radius:.1f} {radius:.1f} 0 0 {int(cross < 0)} {qx:.1f} {qy:.1f}"


def names(points: Floats, ids: list[str], order: Indices) -> Iterator[Markup]:
    """The first ids in this order that fit in the picture without touching."""
    placed: list[tuple[float, float, float]] = []
    for node in order[: 10 * MOST_NAMES]:
        text = ids[node] if len(ids[node]) <= 28 else "…" + ids[node][-27:]
        half = 3.2 * len(text)
        x = float(np.clip(RADIUS * points[node, 0], half - RADIUS - MARGIN, RADIUS + MARGIN - half))
        y = RADIUS * points[node, 1] - 8
        if len(placed) < MOST_NAMES and all(abs(x - u) > half + w or abs(y - v) > 14 for u, v, w in placed):
            placed.append((x, y, half))
            yield tag("text", text, x=f"{x:.1f}", y=f"{y:.1f}")


def disk(run: Run) -> Markup:
    graph = run.graph
    degrees = graph.edges.getnnz(axis=0)
    hubs = np.argsort(-degrees, kind="stable")
    nodes = np.union1d(hubs[: MOST_NODES // 2], sample(hubs[MOST_NODES // 2 :], MOST_NODES // 2))
    edges = graph.edges[nodes][:, nodes]
    # Of a transitive closure, this leaves the tree.
    sources, targets = (edges > edges @ edges if graph.directed else triu(edges)).nonzero()
    points, ids, colours = disk_points(run, nodes), run.ids(nodes), colouring(run, nodes)
    drawn = sample(np.arange(len(sources)), MOST_EDGES)
    paths = dict.fromkeys(colours.fills, "")
    for source, target in zip(sources[drawn], targets[drawn], strict=True):
        paths[colours.fills[source]] += geodesic(points[source], points[target])
    drawing = picture(
        tag("circle", r=RADIUS, class_="horizon"),
        *(tag("path", d=path, stroke=fill) for fill, path in paths.items()),
        *dots(points, 1.6 + 5 * np.sqrt(degrees[nodes] / degrees.max()), colours.fills, ids),
        *names(points, ids, np.argsort(-degrees[nodes], kind="stable")),
    )
    caption = f"{how_many(run, nodes)}, sized by degree, and {len(drawn):,} training edges as geodesics."
    if graph.directed:
        caption += " An edge that two others imply is left out."
    if int(run.settings["model.dim"]) > 2:
        caption += " Distances from the centre are true; directions are projected onto a plane."
    return card(f"Poincaré disk of {run.name}", drawing, colours.legend, caption=caption)


def pictures(run: Run) -> Iterator[Markup]:
    if run.is_hyperbolic:
        yield disk(run)
    if not run.is_hyperbolic or int(run.settings["model.dim"]) > 2:
        yield scatter(run)
