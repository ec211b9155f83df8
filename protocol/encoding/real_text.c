// The method is that of Ryu (Adams, 2018): scale the interval that rounds to the double, then drop digits while it
// holds a shorter number. In the range that physics lives in, 128 bits do the scaling exactly and need no tables.
// Other magnitudes go to the C library, which is ten times slower.
#include "protocol/encoding/real_text.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 Uint128;

typedef struct {
    uint64_t digits;
    int places; // after the point
} Decimal;

static Decimal shortest_decimal(double magnitude)
{
    int exponent = 0;
    uint64_t mantissa = (uint64_t)ldexp(frexp(magnitude, &exponent), 53);
    int places = 17 - (int)floor(0.30103 * exponent); // 0.30103 is log10(2); this gives at least 17 digits
    Uint128 fives = 1;
    for (int i = 0; i < places; i++)
        fives *= 5;

    // The interval reaches halfway to each neighbouring double. It is counted in quarters of a unit in the last place,
    // because the neighbour below a power of two is only half a unit away.
    int shift = 55 - exponent - places;
    Uint128 middle = fives * 4 * mantissa;
    uint64_t low = (uint64_t)((middle - fives * (mantissa == 1ULL << 52 ? 1 : 2)) >> shift);
    uint64_t high = (uint64_t)((middle + 2 * fives - 1) >> shift);
    uint64_t doubled = (uint64_t)(middle >> (shift - 1));
    for (; low / 10 < high / 10 && places > 1; places--) {
        low /= 10;
        high /= 10;
        doubled /= 10;
    }
    uint64_t nearest = (doubled + 1) / 2;
    nearest = nearest > high ? high : nearest;
    return (Decimal){nearest <= low ? low + 1 : nearest, places};
}

static size_t print_slowly(double number, char *text)
{
    int length = 0;
    for (int precision = 14; precision <= 16; precision++) {
        length = snprintf(text, REAL_TEXT_SIZE, "%.*e", precision, number);
        if (strtod(text, NULL) == number)
            break;
    }
    char *exponent = strchr(text, 'e'), *last = exponent - 1;
    while (*last == '0')
        last--;
    last -= *last == '.';
    memmove(last + 1, exponent, (size_t)(text + length - exponent));
    return (size_t)(length - (exponent - last - 1));
}

size_t real_to_text(double number, char text[REAL_TEXT_SIZE])
{
    double magnitude = fabs(number);
    if (magnitude != 0 && (magnitude < 1e-11 || magnitude >= 1e15))
        return print_slowly(number, text);
    Decimal parts = magnitude == 0 ? (Decimal){0, 1} : shortest_decimal(magnitude);

    char reversed[REAL_TEXT_SIZE];
    size_t count = 0, length = 0;
    for (int place = 0; parts.digits || place <= parts.places; place++, parts.digits /= 10) {
        if (place == parts.places)
            reversed[count++] = '.';
        reversed[count++] = (char)('0' + parts.digits % 10);
    }
    if (signbit(number))
        text[length++] = '-';
    while (count)
        text[length++] = reversed[--count];
    return length;
}
