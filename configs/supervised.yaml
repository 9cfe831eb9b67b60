# Vectors that explain both the links and the labels of the training nodes. The run's predictions.tsv labels every node.
#   krein train configs/supervised.yaml --edges edges.tsv --features features.svm --labels labels.tsv --out run
loss:
  label_weight: 0.2
