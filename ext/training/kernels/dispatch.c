#include "step.h"

int usable_kernels(kernel found[MAX_KERNELS]) {
    int count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        found[count++] = (kernel){"avx512", step_avx512, &products_avx512};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        found[count++] = (kernel){"avx2", step_avx2, &products_avx2};
#elif defined(__aarch64__)
    found[count++] = (kernel){"neon", step_neon, &products_neon};
#endif
    found[count++] = (kernel){"portable", step_portable, &products_portable};
    return count;
}
