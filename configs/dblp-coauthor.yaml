# Co-authors from the venues that they publish in.
model: {similarity: wips, dim: 100, hidden: [3072], dropout: 0.6, input_dropout: 0.15}
loss: {kind: ranking}
sample: {batch: 512, group: 128, negatives: 128, balance: 1, power: 0}
train: {steps: 4000, rate: 3e-3, warmup: 0.02, cooldown: 0.5}
validate: {every: 1000, patience: 0}
