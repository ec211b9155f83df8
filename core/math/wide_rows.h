// Moving records of eight floats into lanes and back. Loading whole rows and transposing beats gather instructions.
#pragma once

#include <stddef.h>

#include "math/wide.h"

// Eight values in each lane. Those that a caller leaves unread cost nothing.
typedef struct {
    wide at[8];
} wide_row;

#if LANES > 4

// Transposes each half of 256 bits as an 8 by 8 matrix, so it is its own inverse.
KERNEL wide_row transpose(wide_row in)
{
    wide_row quads, out;
    unrolled_for (int i = 0; i < 8; i += 4) {
        wide low_01 = INTRINSIC(unpacklo_ps)(in.at[i], in.at[i + 1]);
        wide high_01 = INTRINSIC(unpackhi_ps)(in.at[i], in.at[i + 1]);
        wide low_23 = INTRINSIC(unpacklo_ps)(in.at[i + 2], in.at[i + 3]);
        wide high_23 = INTRINSIC(unpackhi_ps)(in.at[i + 2], in.at[i + 3]);
        quads.at[i] = INTRINSIC(shuffle_ps)(low_01, low_23, 0x44);
        quads.at[i + 1] = INTRINSIC(shuffle_ps)(low_01, low_23, 0xee);
        quads.at[i + 2] = INTRINSIC(shuffle_ps)(high_01, high_23, 0x44);
        quads.at[i + 3] = INTRINSIC(shuffle_ps)(high_01, high_23, 0xee);
    }
    unrolled_for (int i = 0; i < 4; i++) {
#if LANES == 16
        wide_mask firsts = {0, 1, 2, 3, 16, 17, 18, 19, 8, 9, 10, 11, 24, 25, 26, 27};
        out.at[i] = _mm512_permutex2var_ps(quads.at[i], (__m512i)firsts, quads.at[i + 4]);
        out.at[i + 4] = _mm512_permutex2var_ps(quads.at[i], (__m512i)(firsts + 4), quads.at[i + 4]);
#else
        out.at[i] = _mm256_permute2f128_ps(quads.at[i], quads.at[i + 4], 0x20);
        out.at[i + 4] = _mm256_permute2f128_ps(quads.at[i], quads.at[i + 4], 0x31);
#endif
    }
    return out;
}

#else

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (wide_mask){__VA_ARGS__})
#endif

// Transposes each four as a 4 by 4 matrix, so it is its own inverse.
KERNEL wide_row transpose(wide_row in)
{
    wide_row out;
    unrolled_for (int i = 0; i < 8; i += 4) {
        wide low_01 = SHUFFLE(in.at[i], in.at[i + 1], 0, 4, 1, 5),
             high_01 = SHUFFLE(in.at[i], in.at[i + 1], 2, 6, 3, 7);
        wide low_23 = SHUFFLE(in.at[i + 2], in.at[i + 3], 0, 4, 1, 5),
             high_23 = SHUFFLE(in.at[i + 2], in.at[i + 3], 2, 6, 3, 7);
        out.at[i] = SHUFFLE(low_01, low_23, 0, 1, 4, 5);
        out.at[i + 1] = SHUFFLE(low_01, low_23, 2, 3, 6, 7);
        out.at[i + 2] = SHUFFLE(high_01, high_23, 0, 1, 4, 5);
        out.at[i + 3] = SHUFFLE(high_01, high_23, 2, 3, 6, 7);
    }
    return out;
}

#endif

// Where a lane's row starts. Offsets count floats, so that one instruction can scale and add them.
#define ROW(lane) ((float *)base + offsets[lane])

KERNEL wide_row rows_load(const void *base, const uint32_t *offsets)
{
    wide_row rows;
    unrolled_for (int i = 0; i < 8; i++) {
#if LANES == 16
        rows.at[i] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_load_ps(ROW(i))), _mm256_load_ps(ROW(i + 8)), 1);
#elif LANES == 8
        rows.at[i] = *(const wide *)ROW(i);
#else
        rows.at[i] = ((const wide *)ROW(i % 4))[i / 4];
#endif
    }
    return transpose(rows);
}

KERNEL void rows_store(void *base, const uint32_t *offsets, wide_row values)
{
    wide_row rows = transpose(values);
    unrolled_for (int i = 0; i < 8; i++) {
#if LANES == 16
        _mm256_store_ps(ROW(i), _mm512_castps512_ps256(rows.at[i]));
        _mm256_store_ps(ROW(i + 8), _mm512_extractf32x8_ps(rows.at[i], 1));
#elif LANES == 8
        *(wide *)ROW(i) = rows.at[i];
#else
        ((wide *)ROW(i % 4))[i / 4] = rows.at[i];
#endif
    }
}

#undef ROW

// The offsets of rows that follow one another.
static const uint32_t adjacent_rows[16] = {0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120};
