# The recipe of Kim, Okuno, Fukui and Shimodaira 2019 (arXiv:1902.10409). The rate and the length are our choice.
model: {encoder: mlp, similarity: poincare, dim: 100, hidden: [2000], dropout: 0, input_dropout: 0}
loss: {kind: logistic, negative_weight: 10}
sample: {batch: 64, negatives: 10, group: 1, power: 1, balance: 0, exclude_neighbors: false}
train: {steps: 10000, rate: 1e-3, weight_decay: 0, warmup: 0, cooldown: 0}
validate: {every: 500, patience: 0}
data: {scaling: none}
