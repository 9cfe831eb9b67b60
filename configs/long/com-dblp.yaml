# Missing links of a large graph without features, trained longer.
split: {kind: none}
model: {encoder: table, similarity: ips, dim: 128}
loss: {kind: softmax, negative_weight: 5000}
sample: {batch: 2048, group: 512, negatives: 512, balance: 0.4}
train: {passes: 30, rate: 0.2, weight_decay: 0.08, cooldown: 0.7}
evaluate: {queries: 0}
