# The benchmark and its peers: micromamba create -f environment.yml
name: krein-bench
channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy<2 # PecanPy's nptyping does not import under NumPy 2
  - libblas=*=*openblas # MKL takes a slower path on AMD processors
  - scipy
  - scikit-learn
  - h5py
  - matplotlib-base # for `krein report`, in the sweep
  - pandas
  - networkx
  - pyyaml
  - time
  - git
  - pytorch-cpu
  - gensim
  - faiss-cpu
  - setuptools<81 # PyTorch-BigGraph imports pkg_resources
  - pip
  - pip:
      - implicit
      - pecanpy
      - pykeen
      - torch-geometric
      - torchbiggraph
