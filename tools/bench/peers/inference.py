"""Embeds a feature file in PyTorch with an encoder of a Krein config's shape. Its weights do not affect the time."""

import json
import sys
import time
from pathlib import Path

import yaml

from bench.files import read_features, write_embeddings
from bench.peers.encoder import Encoder


def main(config: str, dim: str, features: str, out: str) -> None:
    ids, values = read_features(Path(features))
    encoder = Encoder(values.shape[1], yaml.safe_load(Path(config).read_text())["model"] | {"dim": int(dim)})
    start = time.perf_counter()
    vectors = encoder.encode_all(values)
    seconds = time.perf_counter() - start
    write_embeddings(Path(out), ids, vectors.numpy())
    print(json.dumps({"forward_seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
