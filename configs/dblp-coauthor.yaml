# Co-authors from the venues that they publish in.
model: {similarity: wips, dim: 100, hidden: [2048], dropout: 0.5, input_dropout: 0.1}
loss: {kind: ranking}
sample: {batch: 512, group: 128, negatives: 128, balance: 1, power: 0}
train: {steps: 3000, rate: 3e-3, warmup: 0.02, cooldown: 0.5}
validate: {every: 500, patience: 0}
