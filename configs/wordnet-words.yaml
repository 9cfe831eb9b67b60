# WordNet's hierarchy from word vectors.
model: {similarity: wips, dim: 100, hidden: [1024], dropout: 0.3, input_dropout: 0.1}
loss: {kind: ranking}
sample: {batch: 512, group: 128, negatives: 128, balance: 1, power: 0}
train: {steps: 2000, rate: 3e-3, warmup: 0.02, cooldown: 0.5}
validate: {every: 500, patience: 0}
