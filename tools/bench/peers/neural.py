"""Trains what a Krein config describes, the paper's recipe or ours, in PyTorch, and tests it on unseen nodes."""

import argparse
import json
import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
import yaml
from torch import Tensor
from torch.nn.functional import softplus

from bench.files import Array, read_features, read_graph, read_table, write_embeddings
from bench.peers.encoder import Encoder, Features

Config = dict[str, Any]
NARROW = 256  # sparse features no wider than this are quicker as dense ones
WARM_STEPS = 20  # left out of the step rate: oneDNN compiles its kernels in them
LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {  # of scores (groups, group, 1) and (groups, group, negatives)
    "logistic": lambda near, far: softplus(-near).mean() + softplus(far).sum(-1).mean(),
    "ranking": lambda near, far: softplus(far - near).mean(),
}


def read_config(path: Path, settings: list[str]) -> Config:
    config: Config = yaml.safe_load(path.read_text())
    for name, values in config.items():
        if isinstance(values, dict):
            config[name] = {key: value for key, value in values.items() if value != "auto"}
    for setting in settings:
        key, value = setting.split("=", 1)
        section, name = key.split(".")
        config.setdefault(section, {})[name] = yaml.safe_load(value)
    return config


def subgraph(graph: sp.csr_array, features: Features, kept: Array) -> tuple[sp.csr_array, Features]:
    nodes = np.flatnonzero(kept)
    return graph[nodes][:, nodes], features[nodes]


class Sampler:
    """Draws a batch as anchors (batch), their neighbours (batch) and negatives (batch / group, negatives), joined."""

    def __init__(self, graph: sp.csr_array, sample: Config) -> None:
        self.batch, self.negatives = sample["batch"], sample["negatives"]
        self.group = min(sample["group"], self.batch)
        self.edges = np.stack(graph.nonzero()).astype(np.int64)
        degree = np.diff(graph.indptr).astype(float)
        self.edge_mass = np.cumsum(degree[self.edges[0]] ** -sample.get("balance", 0))
        self.node_mass = np.cumsum(degree ** sample["power"])
        self.random = np.random.default_rng(0)

    def draw(self) -> Array:
        edges = self.edge_mass.searchsorted(self.random.uniform(0, self.edge_mass[-1], self.batch))
        count = self.batch // self.group * self.negatives
        negatives = self.node_mass.searchsorted(self.random.uniform(0, self.node_mass[-1], count))
        return np.concatenate([self.edges[:, edges].ravel(), negatives])


def batch_loss(encoder: Encoder, features: Features, sampler: Sampler, kind: str) -> Tensor:
    distinct, place = np.unique(sampler.draw(), return_inverse=True)
    distinct = np.resize(distinct, len(distinct) + -len(distinct) % 32)  # few shapes, so few oneDNN kernels to compile
    vectors: Tensor = encoder(features[distinct]).index_select(0, torch.from_numpy(place))
    anchors, neighbors, negatives = vectors.tensor_split([sampler.batch, 2 * sampler.batch])
    groups = sampler.batch // sampler.group
    query = encoder.query(anchors)
    near = (query * encoder.key(neighbors)).sum(1).view(groups, -1, 1)
    far = query.view(groups, sampler.group, -1) @ encoder.key(negatives).view(groups, sampler.negatives, -1).mT
    return LOSSES[kind](near, far)


@torch.no_grad()
def auc(encoder: Encoder, graph: sp.csr_array, features: Features, asked: Array, limit: int = 0) -> float:
    """Mean ROC-AUC of the nodes in the mask `asked`, or of `limit` of them: their neighbours against the rest."""
    degree = np.diff(graph.indptr)
    nodes = np.random.default_rng(0).permutation(np.flatnonzero(asked & (degree > 0)))[: limit or None]
    vectors = encoder.encode_all(features)
    query, key = encoder.query(vectors), encoder.key(vectors)
    values = []
    for tile in np.array_split(nodes, 1 + len(nodes) // 128):
        for node, scores in zip(tile, (query[tile] @ key.T).numpy(), strict=True):
            near = graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
            wanted = scores[near]
            scores[near] = scores[node] = np.inf
            scores.sort()
            beaten = (scores.searchsorted(wanted, "left") + scores.searchsorted(wanted, "right")) / 2
            values.append(beaten.mean() / (len(scores) - 1 - len(near)))
    return float(100 * np.mean(values))


def rate_share(progress: float, train: Config) -> float:
    ramps = (progress, train.get("warmup", 0)), (1 - progress, train.get("cooldown", 0))
    return min([1.0, *(float(distance / length) for distance, length in ramps if length)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    for name in ("--edges", "--features", "--split"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--out", type=Path, help="a `mips` export, to check the AUC with another program")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--target", type=float, help="stop at the first best-validated model with this test AUC")
    args = parser.parse_args()
    config = read_config(args.config, args.set)
    train, validate = config["train"], config.get("validate", {})

    ids, features = read_features(args.features)
    if isinstance(features, sp.csr_array) and features.shape[1] <= NARROW:
        features = features.toarray()
    graph = read_graph(args.edges, ids)[1]
    split = read_table(args.split)
    part = np.array([split[name] for name in ids])
    train_graph, train_features = subgraph(graph, features, part == "train")
    validation = (*subgraph(graph, features, part != "test"), part[part != "test"] == "valid")

    torch.manual_seed(0)
    encoder = Encoder(features.shape[1], config["model"])
    sampler = Sampler(train_graph, config["sample"])
    steps = int(float(train.get("steps", 0)) or train["passes"] * train_graph.nnz / sampler.batch)
    rate, decay = float(train["rate"]), float(train.get("weight_decay", 0))
    optimizer = torch.optim.AdamW(encoder.parameters(), rate, weight_decay=decay, fused=True)
    durations, best, best_valid, unclocked = [], encoder, 0.0, 0.0
    for step in range(1, steps + 1):
        start = time.perf_counter()
        encoder.train()
        optimizer.param_groups[0]["lr"] = rate * rate_share((step - 0.5) / steps, train)
        optimizer.zero_grad()
        batch_loss(encoder, train_features, sampler, config["loss"]["kind"]).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        durations.append(time.perf_counter() - start)
        if step % (validate.get("every") or steps) and step < steps:
            continue
        valid = auc(encoder, *validation, validate.get("queries", 0))
        if valid > best_valid:
            best, best_valid = deepcopy(encoder), valid
            if args.target:  # a user would not test along the way, so the caller takes this off the clock
                start = time.perf_counter()
                test = auc(best, graph, features, part == "test")
                unclocked += time.perf_counter() - start
                print(json.dumps({"step": step, "valid": valid, "test": test}), flush=True)
                if test >= args.target:
                    break

    if args.out:
        vectors = best.encode_all(features)
        write_embeddings(args.out, ids, best.query(vectors).detach().numpy(), best.key(vectors).numpy())
    result = {"steps": len(durations), "edges_per_second": sampler.batch / np.mean(durations[WARM_STEPS:])}
    if config.get("evaluate", {}).get("queries") != 0:
        result["auc"] = auc(best, graph, features, part == "test")
    print(json.dumps(result | {"unclocked_seconds": unclocked}))


if __name__ == "__main__":
    main()
