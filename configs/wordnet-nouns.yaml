# All of WordNet's nouns in hyperbolic space: rows of child and ancestor, reconstructed.
data: {directed: true}
split: {kind: none}
model: {encoder: table, similarity: lorentz, dim: 10}
loss: {kind: softmax, scale: 12}
sample: {batch: 1024, group: 128, negatives: 256, power: 0.75}
train: {passes: 150, rate: 0.22, warmup: 0.1, cooldown: 0.7}
evaluate: {queries: 1e5}
