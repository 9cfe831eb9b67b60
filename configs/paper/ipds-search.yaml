# The paper's search for the share of IPDS's coordinates that count negatively. Run it with `krein tune`.
tune: {model.negative_share: [0.01, 0.25, 0.5, 0.75, 0.9]}

# The recipe of Kim, Okuno, Fukui and Shimodaira 2019 (arXiv:1902.10409). The rate and the length are our choice.
model: {encoder: mlp, similarity: ipds, dim: 100, hidden: [2000], dropout: 0, input_dropout: 0}
loss: {kind: logistic, negative_weight: 10}
sample: {batch: 64, negatives: 10, group: 1, power: 1, balance: 0, exclude_neighbors: false}
train: {steps: 10000, rate: 1e-3, weight_decay: 0, warmup: 0, cooldown: 0}
validate: {every: 500, patience: 0}
data: {scaling: none}
