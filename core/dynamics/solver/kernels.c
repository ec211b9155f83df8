#include "dynamics/solver/kernels.h"

extern const KernelSet kernels_portable, kernels_avx2, kernels_avx512;

const KernelSet *kernels_named(const char *name)
{
    const KernelSet *const usable[] = {
#ifdef __x86_64__
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
            ? &kernels_avx512
            : NULL,
        __builtin_cpu_supports("avx2") ? &kernels_avx2 : NULL,
#endif
        &kernels_portable,
    };
    for (size_t i = 0; i < count_of(usable); i++)
        if (usable[i] && (!name || strcmp(name, usable[i]->name) == 0))
            return usable[i];
    return NULL;
}
