#include "server/cli/stepping.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/base/suggest.h"
#include "server/base/processors.h"

unsigned thread_count(uint64_t asked)
{
    enum { MAX_BY_DEFAULT = 8 };
    unsigned processors = processor_count();
    if (asked)
        return (unsigned)asked;
    return processors < MAX_BY_DEFAULT ? processors : MAX_BY_DEFAULT;
}

bool simd_from_environment(const char **simd)
{
    static const char *const names[] = {"portable", "avx2", "avx512", NULL};
    const char *text = getenv("CAROM_SIMD");
    *simd = text && *text ? text : NULL;
    if (!*simd || word_index(names, text) >= 0)
        return true;
    (void)fprintf(stderr, "carom: CAROM_SIMD is \"%s\", but must be portable, avx2 or avx512\n", text);
    return false;
}
