"""Kipf and Welling's graph autoencoder (2016) in PyTorch Geometric: 32 and 16 units, 200 epochs of Adam at 0.01."""

import json
import sys
import time
from pathlib import Path

import scipy.sparse as sp
import torch
from torch_geometric.nn import GAE, GCNConv, Sequential

from bench.files import both_ways, read_edges, read_features, write_embeddings


def main(edges: Path, features: Path, out: Path) -> None:
    torch.manual_seed(0)
    ids, values = read_features(features)
    pairs = torch.from_numpy(both_ways(read_edges(edges, ids)[1]).T)
    inputs = torch.from_numpy(sp.csr_array(values).toarray())
    inputs /= inputs.sum(1, keepdim=True)
    first, second = GCNConv(inputs.shape[1], 32, cached=True), GCNConv(32, 16, cached=True)
    model = GAE(Sequential("x, e", [(first, "x, e -> x"), torch.nn.ReLU(), (second, "x, e -> x")]))
    optimizer = torch.optim.Adam(model.parameters(), 0.01, fused=True)
    start = time.perf_counter()
    for _ in range(200):
        optimizer.zero_grad()
        # Uniform pairs are nearly all non-edges, and much quicker to draw than by its default rejection sampler.
        model.recon_loss(model.encode(inputs, pairs), pairs, torch.randint_like(pairs, len(ids))).backward()
        optimizer.step()
    seconds = time.perf_counter() - start
    write_embeddings(out, ids, model.encode(inputs, pairs).detach().numpy())
    print(json.dumps({"train_seconds": seconds}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
