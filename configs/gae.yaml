# The graph autoencoder of Kipf and Welling (2016): a two-layer convolution, inner products and the logistic loss.
#   krein train configs/gae.yaml --edges edges.tsv --features features.svm --out run
# `--set model.encoder=gcn` alone gives a wider model with the wips similarity, which predicts links better.
model:
  encoder: gcn
  similarity: ips
  hidden: [32]
  dim: 16
loss:
  kind: logistic
