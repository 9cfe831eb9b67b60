# WordNet's nouns from their definitions; what tools/demo.sh runs.
model: {similarity: wips, dim: 100, hidden: [256], dropout: 0.2, input_dropout: 0.2}
loss: {kind: ranking}
sample: {batch: 1024, group: 128, negatives: 128, balance: 0.5, power: 0.25}
train: {steps: 2500, rate: 3e-3, warmup: 0.02, cooldown: 0.6}
validate: {every: 500, patience: 0}
evaluate: {queries: 1e5}
