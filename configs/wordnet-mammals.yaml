# A small taxonomy in hyperbolic space: rows of child and ancestor, reconstructed.
data: {directed: true}
split: {kind: none}
model: {encoder: table, similarity: poincare, dim: 5}
loss: {kind: softmax, scale: 2}
sample: {batch: 64, group: 32, negatives: 64, power: 0.75}
train: {passes: 300, rate: 0.03, warmup: 0.2, cooldown: 0.5}
