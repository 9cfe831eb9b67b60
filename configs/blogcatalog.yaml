# DeepWalk on a dense graph, where a walk soon forgets its start: many short walks.
method: deepwalk
model: {dim: 128}
walk: {length: 8, window: 3}
sample: {batch: 128, group: 16}
train: {passes: 40, rate: 0.4, weight_decay: 0.07}
evaluate: {queries: 0}
