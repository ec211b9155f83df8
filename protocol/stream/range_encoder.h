// The entropy layer of the packed stream: adaptive bits, and integers made of them. See docs/packed-stream.md.
#pragma once

#include "protocol/base/buffer.h"

// Where each family of probabilities starts in a model.
enum { MODEL_SIGNS = 2304, MODEL_SIZES = 2340, MODEL_PLAIN = 5796, MODEL_LENGTH = 5866, SIZE_COUNT = 12 };

enum { PROBABILITY_BITS = 15, EVEN_PROBABILITY = 1 << (PROBABILITY_BITS - 1) };

enum { PROBABILITIES_A_LINE = 32, MODEL_LINE_WORDS = MODEL_LENGTH / PROBABILITIES_A_LINE / 64 + 1 };

typedef struct {
    uint64_t used[MODEL_LINE_WORDS];      // a bit for each cache line of them that has been used
    uint16_t probabilities[MODEL_LENGTH]; // that the bit is 0, in units of 2^-PROBABILITY_BITS
} BitModel;

void bit_model_reset(BitModel *model);
void bit_model_prefetch(const BitModel *model);

typedef struct {
    BitModel *model;
    Buffer *bytes;
    uint32_t low, range;
} RangeEncoder;

// Empties `bytes`, and writes there.
RangeEncoder encoder_begin(BitModel *model, Buffer *bytes);
void encoder_end(RangeEncoder *out);

// The low `count` bits of `bits`, high first, each with a probability of one half.
void encode_raw(RangeEncoder *out, uint64_t bits, unsigned count);

// An Elias gamma code with adaptive bits: whether it is 0, its sign, its length in unary, and then its low bits raw.
// `zero`, `sign` and `size` are the indices of their probabilities in the model.
void encode_integer(RangeEncoder *out, int64_t number, unsigned zero, unsigned sign, unsigned size);

// Integers that have no context but the field that they fill.
typedef enum { PLAIN_COUNT, PLAIN_VALUE, PLAIN_SPEED, PLAIN_LAST, PLAIN_CALM } PlainField;

void encode_plain(RangeEncoder *out, PlainField field, int64_t number);
void encode_count(RangeEncoder *out, size_t count);

// The number of binary digits of |number|.
static inline unsigned bit_length(int64_t number)
{
    return number ? 64 - (unsigned)__builtin_clzll((uint64_t)llabs(number)) : 0;
}
