#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "protocol/encoding/real_text.h"

static const char *text_of(double number, char text[REAL_TEXT_SIZE + 1])
{
    text[real_to_text(number, text)] = '\0';
    return text;
}

static int significant_digits(const char *text)
{
    int first = -1, last = 0, place = 0;
    for (; *text && *text != 'e'; text++) {
        place += *text >= '0' && *text <= '9';
        if (*text >= '1' && *text <= '9') {
            first = first < 0 ? place : first;
            last = place;
        }
    }
    return last - first + 1;
}

Test(real_text, numbers_look_as_people_type_them)
{
    char text[REAL_TEXT_SIZE + 1];
    const char *samples[] = {"0.0",   "-0.0",   "1.0", "0.1", "-9.81", "100000.0", "0.30000000000000004",
                             "1e-20", "2.5e+30"};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        cr_assert_str_eq(text_of(strtod(samples[i], NULL), text), samples[i]);
}

Test(real_text, every_number_reads_back_and_one_digit_fewer_does_not)
{
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t bits = random_bits(&seed);
        double mantissa = i % 50 ? (double)(bits >> 11) : 0x1p52;
        double number = ldexp(i % 2 ? -mantissa : mantissa, (int)(bits % 110) - 100);
        number = i % 3 ? number : (float)number;
        char text[REAL_TEXT_SIZE + 1], shorter[48];
        double back = strtod(text_of(number, text), NULL);
        int digits = significant_digits(text);
        (void)snprintf(shorter, sizeof shorter, "%.*e", digits - 2, number);
        if (back != number || (digits > 1 && strtod(shorter, NULL) == number))
            cr_assert_fail("%.17g became %s", number, text);
    }
}
