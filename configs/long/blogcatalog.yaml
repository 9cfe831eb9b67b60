# DeepWalk on a dense graph, trained longer.
method: deepwalk
model: {dim: 128}
walk: {length: 12, window: 4}
sample: {batch: 128, group: 16}
train: {passes: 300, rate: 0.3, weight_decay: 0.04}
evaluate: {queries: 0}
