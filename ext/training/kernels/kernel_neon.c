#if defined(__aarch64__)
#define STEP_NAME step_neon
#define PRODUCTS_NAME products_neon
#define TARGET /* NEON is part of every 64-bit Arm processor. */
#define LANES 4
#define SCORE_ROWS 4
#include "kernel.h"
#include "product_loops.h"
#endif
