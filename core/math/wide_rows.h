// Moving records of eight floats into lanes and back. Loading whole rows and transposing beats gather instructions.
#pragma once

#include <stddef.h>

#include "math/wide.h"

// Eight values in each lane. Those that a caller leaves unread cost nothing.
typedef struct {
    Wide at[8];
} WideRow;

// Transposes each four lanes as a 4 by 4 matrix, so it is its own inverse.
KERNEL void transpose_fours(const Wide in[4], Wide out[4])
{
#ifdef __SSE2__
    Wide low_01 = INTRINSIC(unpacklo_ps)(in[0], in[1]), high_01 = INTRINSIC(unpackhi_ps)(in[0], in[1]);
    Wide low_23 = INTRINSIC(unpacklo_ps)(in[2], in[3]), high_23 = INTRINSIC(unpackhi_ps)(in[2], in[3]);
    out[0] = INTRINSIC(shuffle_ps)(low_01, low_23, 0x44);
    out[1] = INTRINSIC(shuffle_ps)(low_01, low_23, 0xee);
    out[2] = INTRINSIC(shuffle_ps)(high_01, high_23, 0x44);
    out[3] = INTRINSIC(shuffle_ps)(high_01, high_23, 0xee);
#else
    unrolled_for (int i = 0; i < 4; i++)
        out[i] = (Wide){in[0][i], in[1][i], in[2][i], in[3][i]};
#endif
}

// Transposes each eight lanes as an 8 by 8 matrix, or with four lanes each four rows, so it is its own inverse.
KERNEL WideRow transpose(WideRow in)
{
    WideRow fours, out;
    transpose_fours(in.at, fours.at);
    transpose_fours(in.at + 4, fours.at + 4);
    unrolled_for (int i = 0; i < 4; i++) {
#if LANES == 16
        WideMask firsts = {0, 1, 2, 3, 16, 17, 18, 19, 8, 9, 10, 11, 24, 25, 26, 27};
        out.at[i] = _mm512_permutex2var_ps(fours.at[i], (__m512i)firsts, fours.at[i + 4]);
        out.at[i + 4] = _mm512_permutex2var_ps(fours.at[i], (__m512i)(firsts + 4), fours.at[i + 4]);
#elif LANES == 8
        out.at[i] = _mm256_permute2f128_ps(fours.at[i], fours.at[i + 4], 0x20);
        out.at[i + 4] = _mm256_permute2f128_ps(fours.at[i], fours.at[i + 4], 0x31);
#else
        out.at[i] = fours.at[i];
        out.at[i + 4] = fours.at[i + 4];
#endif
    }
    return out;
}

// Where a lane's row starts. Offsets count floats, so that one instruction can scale and add them.
#define ROW(lane) ((float *)base + offsets[lane])

KERNEL WideRow rows_load(const void *base, const uint32_t *offsets)
{
    WideRow rows;
    unrolled_for (int i = 0; i < 8; i++) {
#if LANES == 16
        rows.at[i] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_load_ps(ROW(i))), _mm256_load_ps(ROW(i + 8)), 1);
#elif LANES == 8
        rows.at[i] = *(const Wide *)ROW(i);
#else
        rows.at[i] = ((const Wide *)ROW(i % 4))[i / 4];
#endif
    }
    return transpose(rows);
}

KERNEL void rows_store(void *base, const uint32_t *offsets, WideRow values)
{
    WideRow rows = transpose(values);
    unrolled_for (int i = 0; i < 8; i++) {
#if LANES == 16
        _mm256_store_ps(ROW(i), _mm512_castps512_ps256(rows.at[i]));
        _mm256_store_ps(ROW(i + 8), _mm512_extractf32x8_ps(rows.at[i], 1));
#elif LANES == 8
        *(Wide *)ROW(i) = rows.at[i];
#else
        ((Wide *)ROW(i % 4))[i / 4] = rows.at[i];
#endif
    }
}

#undef ROW

// The offsets of rows that follow one another.
static const uint32_t adjacent_rows[16] = {0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120};
