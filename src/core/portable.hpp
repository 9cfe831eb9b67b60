#pragma once

/// Marks a function that is compiled for the processor and, by nvcc, for a GPU too.
#ifdef __CUDACC__
#define KREIN_PORTABLE __host__ __device__
#else
#define KREIN_PORTABLE
#endif
