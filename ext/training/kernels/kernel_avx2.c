#if defined(__x86_64__)
#define STEP_NAME step_avx2
#define PRODUCTS_NAME products_avx2
#define TARGET __attribute__((target("avx2,fma,prfchw")))
#define LANES 8
#define SCORE_ROWS 3
#include "kernel.h"
#include "product_loops.h"
#endif
