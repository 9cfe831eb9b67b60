# The approximation experiment of Okuno, Kim and Shimodaira 2019 (arXiv:1810.03463): least squares on listed pairs only.
# tools/reproduce.py writes the pairs, and sets the similarity, K, the hidden layer and the rate.
model: {encoder: mlp, dropout: 0, input_dropout: 0}
loss: {kind: gaussian}
sample: {batch: 32, negatives: 0, group: 1, balance: 0}
train: {steps: 30000, weight_decay: 0, warmup: 0.02, cooldown: 0.98, precision: float}
validate: {every: 30000, metric: mse, patience: 0}
data: {scaling: none}
