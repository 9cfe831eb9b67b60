# DeepWalk on a dense graph, trained longer.
method: deepwalk
model: {dim: 128}
walk: {length: 8, window: 2}
sample: {batch: 128, group: 16}
train: {passes: 600, rate: 0.3, weight_decay: 0.05}
evaluate: {queries: 0}
