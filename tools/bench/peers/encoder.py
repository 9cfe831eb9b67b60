"""Krein's MLP encoder and inner-product similarities, in PyTorch."""

from itertools import pairwise
from typing import Any, TypeAlias

import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from bench.files import Array

Features: TypeAlias = Array | sp.csr_array
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32  # emulated bf16 is slower
TILE = 512  # rows whose hidden units stay in the cache


def drop(values: Tensor, rate: float) -> Tensor:
    """Dropout from 16 random bits a value, several times quicker than PyTorch's own on a CPU."""
    if not rate:
        return values
    words = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    noise = words.view(torch.int16)[: values.numel()].view(values.shape)
    return values * ((noise >= int(rate * 2**16) - 2**15).to(values.dtype) / (1 - rate))


def sparse_product(left: sp.csr_array, right: Tensor) -> Tensor:
    columns, offsets, values = map(torch.from_numpy, (left.indices, left.indptr[:-1], left.data))
    return embedding_bag(columns, right.detach(), offsets, mode="sum", per_sample_weights=values)


class SparseProduct(torch.autograd.Function):
    """A bag sum both ways: on wide features, twice as quick as EmbeddingBag's own backward pass or dense bf16."""

    @staticmethod
    def forward(context: Any, rows: sp.csr_array, weight: Tensor) -> Tensor:
        context.rows = rows
        return sparse_product(rows, weight)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, sparse_product(context.rows.T.tocsr(), gradients[0])


class Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int, rate: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * (2 / inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.rate = rate  # of dropout on the inputs

    def forward(self, rows: Tensor | sp.csr_array) -> Tensor:
        rate = self.rate * self.training
        if isinstance(rows, Tensor):
            return torch.addmm(self.bias.to(PRECISION), drop(rows.to(PRECISION), rate), self.weight.to(PRECISION))
        rows.data = drop(torch.from_numpy(rows.data), rate).numpy()
        product: Tensor = SparseProduct.apply(rows, self.weight)  # type: ignore[no-untyped-call]
        return product.to(PRECISION).add_(self.bias.to(PRECISION))


class Encoder(nn.Module):
    def __init__(self, width: int, model: dict[str, Any]) -> None:
        """`model` is that section of a Krein config."""
        super().__init__()
        self.similarity = model["similarity"]
        if self.similarity not in ("ips", "sips", "wips"):
            raise SystemExit(f"model.similarity is {self.similarity}; the PyTorch peer has ips, sips and wips")
        rates = [model.get("input_dropout", 0), *[model.get("dropout", 0)] * len(model["hidden"])]
        shapes = pairwise([width, *model["hidden"], model["dim"]])
        self.layers = nn.ModuleList(Layer(*shape, rate) for shape, rate in zip(shapes, rates, strict=True))
        self.weights = nn.Parameter(torch.rand(model["dim"]) / model["dim"])  # lambda of WIPS

    def forward(self, rows: Features) -> Tensor:
        first, *rest = self.layers
        values: Tensor = first(rows if sp.issparse(rows) else torch.from_numpy(rows))
        for layer in rest:
            values = layer(values.relu_())
        return values.float()

    def encode_all(self, features: Features) -> Tensor:
        self.eval()
        with torch.no_grad():
            return torch.cat([self(features[row : row + TILE]) for row in range(0, features.shape[0], TILE)])

    def query(self, vectors: Tensor) -> Tensor:
        """With `key`, the two sides whose dot product is the similarity."""
        if self.similarity == "sips":
            return torch.cat([vectors, torch.ones_like(vectors[:, :1])], 1)
        return vectors * self.weights if self.similarity == "wips" else vectors

    def key(self, vectors: Tensor) -> Tensor:
        if self.similarity == "sips":
            return torch.cat([vectors[:, :-1], torch.ones_like(vectors[:, :1]), vectors[:, -1:]], 1)
        return vectors
