#if defined(__x86_64__)
#define STEP_NAME step_avx512
#define PRODUCTS_NAME products_avx512
#define TARGET __attribute__((target("avx512f,avx2,fma,prfchw")))
#define LANES 16
#define SCORE_ROWS 4
#include "kernel.h"
#include "product_loops.h"
#endif
