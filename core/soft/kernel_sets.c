#include "soft/kernels/kernels.h"

extern const SoftKernels soft_kernels_portable, soft_kernels_avx2, soft_kernels_avx512;

const SoftKernels *soft_kernels_of(uint32_t lanes)
{
#ifdef __x86_64__
    return lanes == 16 ? &soft_kernels_avx512 : lanes == 8 ? &soft_kernels_avx2 : &soft_kernels_portable;
#else
    (void)lanes;
    return &soft_kernels_portable;
#endif
}
