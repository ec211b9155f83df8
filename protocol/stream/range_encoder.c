#include "protocol/stream/range_encoder.h"

enum { LEARNING_SHIFT = 6, LEAST_RANGE = 1 << 24 };

void bit_model_reset(BitModel *model)
{
    for (size_t i = 0; i < MODEL_LENGTH; i++)
        model->chances[i] = EVEN_CHANCE;
}

RangeEncoder encoder_begin(BitModel *model, Buffer *bytes)
{
    bytes->count = 0;
    return (RangeEncoder){.model = model, .bytes = bytes, .range = UINT32_MAX};
}

// The whole output is one number below 1, so a carry always finds a byte to stop in.
static void raise_low(RangeEncoder *out, uint32_t amount)
{
    out->low += amount;
    if (out->low >= amount)
        return;
    size_t index = out->bytes->count - 1;
    while (++out->bytes->items[index] == 0)
        index--;
}

static inline void split(RangeEncoder *out, unsigned chance, bool bit)
{
    uint32_t bound = (out->range >> CHANCE_BITS) * chance;
    if (bit)
        raise_low(out, bound);
    out->range = bit ? out->range - bound : bound;
    for (; out->range < LEAST_RANGE; out->range <<= 8, out->low <<= 8)
        array_push(out->bytes, (uint8_t)(out->low >> 24));
}

static inline void encode_bit(RangeEncoder *out, unsigned index, bool bit)
{
    unsigned chance = out->model->chances[index];
    split(out, chance, bit);
    out->model->chances[index] =
        (uint16_t)(bit ? chance - (chance >> LEARNING_SHIFT) : chance + ((2 * EVEN_CHANCE - chance) >> LEARNING_SHIFT));
}

// The range holds a number whose low three bytes are 0, and the decoder supplies those.
void encoder_end(RangeEncoder *out)
{
    raise_low(out, LEAST_RANGE - 1);
    array_push(out->bytes, (uint8_t)(out->low >> 24));
}

void encode_raw(RangeEncoder *out, uint64_t bits, unsigned count)
{
    while (count--)
        split(out, EVEN_CHANCE, bits >> count & 1);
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
