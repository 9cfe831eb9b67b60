# Missing links of a large graph without features, trained longer.
split: {kind: none}
model: {encoder: table, similarity: ips, dim: 128}
loss: {kind: softmax}
sample: {batch: 2048, group: 128, negatives: 128}
train: {passes: 15, rate: 0.15, weight_decay: 0.04, cooldown: 0.7}
evaluate: {queries: 0}
