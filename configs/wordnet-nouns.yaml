# All of WordNet's nouns in hyperbolic space: rows of child and ancestor, reconstructed.
data: {directed: true}
split: {kind: none}
model: {encoder: table, similarity: lorentz, dim: 10}
loss: {kind: softmax, scale: 6}
sample: {batch: 1024, group: 128, negatives: 256, power: 0.5}
train: {passes: 250, rate: 0.2, warmup: 0.1, cooldown: 0.7}
evaluate: {queries: 1e5}
