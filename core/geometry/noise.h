// Fractal terrain. Saved scenes depend on every bit of it, so it must never change: docs/concave.md specifies it.
#pragma once

#include "carom/shape.h"

// Within the amplitude of zero.
double noise_height(const carom_noise *noise, double x, double z);
