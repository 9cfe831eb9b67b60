# Missing links of a large graph without features, in a few seconds.
split: {kind: none}
model: {encoder: table, similarity: ips, dim: 128}
loss: {kind: softmax}
sample: {batch: 2048, group: 64, negatives: 64}
train: {passes: 1.7, rate: 0.15, weight_decay: 0.08, cooldown: 0.5}
evaluate: {queries: 0}
