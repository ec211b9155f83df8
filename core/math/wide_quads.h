// Moving records of four floats into lanes and back.
#pragma once

#include "math/four.h"
#include "math/wide_rows.h"
#include "math/wide_vector.h"

// A vector and a number in each lane.
typedef struct {
    Wide3 vector;
    Wide scalar;
} WideQuad;

// `indices` has one for each lane.
KERNEL WideQuad quads_load(const Float4 *records, const uint32_t *indices)
{
    Wide rows[4], columns[4];
    unrolled_for (int i = 0; i < 4; i++) {
#if LANES == 16
        rows[i] = _mm512_insertf32x4(_mm512_castps128_ps512(records[indices[i]]), records[indices[i + 4]], 1);
        rows[i] = _mm512_insertf32x4(rows[i], records[indices[i + 8]], 2);
        rows[i] = _mm512_insertf32x4(rows[i], records[indices[i + 12]], 3);
#elif LANES == 8
        rows[i] = _mm256_set_m128(records[indices[i + 4]], records[indices[i]]);
#else
        rows[i] = records[indices[i]];
#endif
    }
    transpose_fours(rows, columns);
    return (WideQuad){wide3_from(columns), columns[3]};
}

KERNEL void quads_store(Float4 *records, const uint32_t *indices, WideQuad values)
{
    Wide rows[4];
    transpose_fours((Wide[]){values.vector.x, values.vector.y, values.vector.z, values.scalar}, rows);
    unrolled_for (int i = 0; i < 4; i++) {
#if LANES == 16
        records[indices[i]] = _mm512_castps512_ps128(rows[i]);
        records[indices[i + 4]] = _mm512_extractf32x4_ps(rows[i], 1);
        records[indices[i + 8]] = _mm512_extractf32x4_ps(rows[i], 2);
        records[indices[i + 12]] = _mm512_extractf32x4_ps(rows[i], 3);
#elif LANES == 8
        records[indices[i]] = _mm256_castps256_ps128(rows[i]);
        records[indices[i + 4]] = _mm256_extractf128_ps(rows[i], 1);
#else
        records[indices[i]] = rows[i];
#endif
    }
}
