#include "geometry/noise.h"

#include <assert.h>
#include <math.h>

#include "base/random.h"

// A hash of the lattice point, from -1 up to 1.
static double lattice_value(uint64_t layer, int64_t i, int64_t k)
{
    return (double)(mix_bits(mix_bits(layer + (uint64_t)i) + (uint64_t)k) >> 11) * 0x1p-52 - 1;
}

// Interpolates by Perlin's quintic, 6t⁵ - 15t⁴ + 10t³, whose first two derivatives are zero at the lattice.
static double blend(double from, double to, double t)
{
    return from + (to - from) * (t * t * t * (t * (t * 6 - 15) + 10));
}

static double value_noise(uint64_t layer, double x, double z)
{
    int64_t i = (int64_t)floor(x), k = (int64_t)floor(z);
    double near = blend(lattice_value(layer, i, k), lattice_value(layer, i + 1, k), x - floor(x));
    double far = blend(lattice_value(layer, i, k + 1), lattice_value(layer, i + 1, k + 1), x - floor(x));
    return blend(near, far, z - floor(z));
}

double noise_height(const carom_noise *noise, double x, double z)
{
    assert(noise->octaves > 0 && noise->wavelength > 0);
    double sum = 0, total = 0, frequency = 1;
    for (uint32_t octave = 0; octave < noise->octaves; octave++) {
        uint64_t layer = mix_bits((uint64_t)noise->seed << 32 | (octave + 1));
        sum += value_noise(layer, x / noise->wavelength * frequency, z / noise->wavelength * frequency) / frequency;
        total += 1 / frequency;
        frequency *= 2;
    }
    return noise->amplitude * sum / total;
}
