// A double as the fewest decimal digits that read back the same.
#pragma once

#include <stddef.h>

enum { REAL_TEXT_SIZE = 32 };

// Writes a finite number as JSON, with a point or an exponent and no terminating zero. Returns its length.
size_t real_to_text(double number, char text[REAL_TEXT_SIZE]);
