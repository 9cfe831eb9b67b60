# WebKB: few links and many words, so most words are dropped in each step.
model: {similarity: wips, dim: 100, hidden: [256], dropout: 0.5, input_dropout: 0.7}
loss: {kind: ranking}
sample: {batch: 256, group: 128, negatives: 128, balance: 0.5, power: 0.3, exclude_neighbors: false}
train: {steps: 300, rate: 3e-3, warmup: 0.02, cooldown: 0.5}
validate: {every: 25, patience: 0}
