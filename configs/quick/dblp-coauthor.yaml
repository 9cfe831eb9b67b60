# The AUC of the paper's recipe, as soon as possible.
model: {similarity: wips, dim: 100, hidden: [256], dropout: 0.1, input_dropout: 0}
loss: {kind: ranking}
sample: {batch: 256, group: 128, negatives: 64, balance: 1, power: 0}
train: {steps: 400, rate: 1e-2, warmup: 0.02, cooldown: 0.6}
validate: {every: 400, patience: 0, queries: 100}
