#include "protocol/stream/range_encoder.h"

#include <assert.h>

enum {
    ADAPTATION_SHIFT = 6, // each bit moves its probability 1/64 of the way towards itself
    MIN_RANGE = 1 << 24,  // below this, the top byte of `low` is written out
};

void bit_model_reset(BitModel *model)
{
    for (size_t i = 0; i < MODEL_LENGTH; i++)
        model->probabilities[i] = EVEN_PROBABILITY;
}

void bit_model_prefetch(const BitModel *model)
{
    for (size_t word = 0; word < MODEL_LINE_WORDS; word++)
        for (uint64_t bits = model->used[word]; bits; bits &= bits - 1)
            __builtin_prefetch(&model->probabilities[(64 * word + __builtin_ctzll(bits)) * PROBABILITIES_A_LINE]);
}

RangeEncoder encoder_begin(BitModel *model, Buffer *bytes)
{
    bytes->count = 0;
    return (RangeEncoder){.model = model, .bytes = bytes, .range = UINT32_MAX};
}

// An overflow of `low` carries into the bytes already written. Read as a fraction they stay below 1, so the carry stops
// before it passes the first.
static void raise_low(RangeEncoder *out, uint32_t amount)
{
    out->low += amount;
    if (out->low >= amount)
        return;
    assert(out->bytes->count > 0);
    size_t index = out->bytes->count - 1;
    while (++out->bytes->items[index] == 0)
        index--;
}

// Narrows the range to the part that stands for the bit: the lower part for 0, in proportion to `probability`.
static inline void split(RangeEncoder *out, unsigned probability, bool bit)
{
    assert(probability > 0 && probability < 2 * EVEN_PROBABILITY);
    uint32_t bound = (out->range >> PROBABILITY_BITS) * probability;
    if (bit)
        raise_low(out, bound);
    out->range = bit ? out->range - bound : bound;
    for (; out->range < MIN_RANGE; out->range <<= 8, out->low <<= 8)
        array_push(out->bytes, (uint8_t)(out->low >> 24));
}

static inline void encode_bit(RangeEncoder *out, unsigned index, bool bit)
{
    assert(index < MODEL_LENGTH);
    unsigned probability = out->model->probabilities[index];
    out->model->used[index / PROBABILITIES_A_LINE / 64] |= UINT64_C(1) << index / PROBABILITIES_A_LINE % 64;
    split(out, probability, bit);
    out->model->probabilities[index] =
        (uint16_t)(bit ? probability - (probability >> ADAPTATION_SHIFT)
                       : probability + ((2 * EVEN_PROBABILITY - probability) >> ADAPTATION_SHIFT));
}

// Any number in the range will do. One of them ends in three zero bytes, which the decoder supplies by itself.
void encoder_end(RangeEncoder *out)
{
    raise_low(out, MIN_RANGE - 1);
    array_push(out->bytes, (uint8_t)(out->low >> 24));
}

void encode_raw(RangeEncoder *out, uint64_t bits, unsigned count)
{
    while (count--)
        split(out, EVEN_PROBABILITY, bits >> count & 1);
}

void encode_integer(RangeEncoder *out, int64_t number, unsigned zero, unsigned sign, unsigned size)
{
    encode_bit(out, zero, number != 0);
    if (number == 0)
        return;
    encode_bit(out, sign, number < 0);
    unsigned low_bits = bit_length(number) - 1;
    for (unsigned i = 0; i <= low_bits; i++)
        encode_bit(out, size + (i < SIZE_COUNT ? i : SIZE_COUNT - 1), i < low_bits);
    encode_raw(out, (uint64_t)llabs(number), low_bits);
}

void encode_plain(RangeEncoder *out, PlainField field, int64_t number)
{
    unsigned first = MODEL_PLAIN + (SIZE_COUNT + 2) * field;
    encode_integer(out, number, first, first + 1, first + 2);
}

void encode_count(RangeEncoder *out, size_t count)
{
    encode_plain(out, PLAIN_COUNT, (int64_t)count);
}
