// Preloaded, this hides AVX-512 from Highway, which has no variable for that as oneDNN has.
#include <hwy/targets.h>

[[gnu::constructor]] static void hide_avx512() { hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL); }
