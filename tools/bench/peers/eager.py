"""Times a step of eager PyTorch with all data and sampling on one device, in the shape of a Krein run's step.

Usage: python -m bench.peers.eager RUN [--device cuda] [--steps N]. Prints edges a second.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import scipy.sparse as sp
import torch
import yaml
from torch import Tensor, nn
from torch.nn.functional import softplus

from bench.files import read_features, read_graph

WARM_STEPS = 20


def table(nodes: int, config: dict[str, Any]) -> tuple[nn.Module, torch.optim.Optimizer]:
    rows = nn.Embedding(nodes, config["model"]["dim"], sparse=True)
    nn.init.uniform_(rows.weight, -0.01, 0.01)
    return rows, torch.optim.Adagrad(rows.parameters(), float(config["train"]["rate"]))


def network(features: Tensor, config: dict[str, Any]) -> tuple[nn.Module, torch.optim.Optimizer]:
    model = config["model"]
    layers = nn.Sequential(nn.Embedding.from_pretrained(features), nn.Dropout(model["input_dropout"]))
    for inputs, outputs in pairwise([features.shape[1], *model["hidden"]]):
        layers.extend([nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(model["dropout"])])
    layers.append(nn.Linear(model["hidden"][-1], model["dim"]))
    return layers, torch.optim.AdamW(layers[1:].parameters(), float(config["train"]["rate"]), fused=True)


def batch_loss(encoder: nn.Module, edges: Tensor, nodes: int, config: dict[str, Any]) -> Tensor:
    batch, group, count = (config["sample"][key] for key in ("batch", "group", "negatives"))
    drawn = edges[:, torch.randint(edges.shape[1], (batch,))].ravel()
    vectors: Tensor = encoder(torch.cat([drawn, torch.randint(nodes, (batch // group * count,))]))
    anchors, partners, negatives = vectors.tensor_split([batch, 2 * batch])
    near = (anchors * partners).sum(1).view(-1, group, 1)
    far = anchors.view(-1, group, vectors.shape[1]) @ negatives.view(-1, count, vectors.shape[1]).mT
    rivals = far.logsumexp(2, keepdim=True) if config["loss"]["kind"] == "softmax" else far
    loss: Tensor = softplus(rivals - near).mean()
    return loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--steps", type=int, default=500)
    args = parser.parse_args()
    config = yaml.safe_load((args.run / "config.yaml").read_text())
    torch.set_default_device(args.device)
    if config["model"]["encoder"] == "table":
        graph = read_graph(Path(config["data"]["edges"]))[1]
        encoder, optimizer = table(graph.shape[0], config)
    else:
        ids, features = read_features(Path(config["data"]["features"]))
        graph = read_graph(Path(config["data"]["edges"]), ids)[1]
        dense = features.toarray() if isinstance(features, sp.csr_array) else features
        encoder, optimizer = network(torch.tensor(dense, dtype=torch.float32), config)
    edges = torch.stack([torch.tensor(end, dtype=torch.int64) for end in graph.nonzero()])

    for steps in (WARM_STEPS, args.steps):
        start = time.perf_counter()
        for _ in range(steps):
            optimizer.zero_grad()
            loss = batch_loss(encoder, edges, graph.shape[0], config)
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
        loss.item()  # waits for the device
    print(args.steps * config["sample"]["batch"] / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
