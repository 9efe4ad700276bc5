/* The compiler maps these vectors to whatever every processor of the platform has. */
#define STEP_NAME step_portable
#define PRODUCTS_NAME products_portable
#define TARGET
#define LANES 4
#define SCORE_ROWS 2
#include "kernel.h"
#include "product_loops.h"
