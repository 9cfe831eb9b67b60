# The CUDA back end, and the same pipeline on the host.
