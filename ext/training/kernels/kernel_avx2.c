#if defined(__x86_64__)
#define STEP_NAME step_avx2
#define TARGET __attribute__((target("avx2,fma,prfchw")))
#define LANES 8
#define TILE_VECTORS 2
#include "kernel.h"
#endif
