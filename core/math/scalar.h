// Scalar helpers. The core takes nothing inexact from libm, whose results differ from one machine to the next.
#pragma once

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define PI 3.14159265358979323846

// Unlike fminf and its kin, these are one instruction, and the same on every machine: for zeros of either sign, and for
// NaN, they return b.
static inline float minf(float a, float b)
{
    return a < b ? a : b;
}
static inline float maxf(float a, float b)
{
    return a > b ? a : b;
}
static inline float clampf(float value, float low, float high)
{
    return minf(maxf(value, low), high);
}
static inline double mind(double a, double b)
{
    return a < b ? a : b;
}
static inline double maxd(double a, double b)
{
    return a > b ? a : b;
}
static inline double clampd(double value, double low, double high)
{
    return mind(maxd(value, low), high);
}
static inline uint32_t minu(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}
static inline uint32_t maxu(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

// Each is within a few units in the last place, and the same on every machine.
double sine(double angle);
double cosine(double angle);
double arc_tangent(double y, double x);
double cube_root(double value);
double logarithm(double positive);

#define MAX_SMALL_ANGLE (PI / 4)

typedef struct {
    double sine_over_angle, cosine;
} SineAndCosine;

// Both at once, and with no square root, from the square of a small angle.
SineAndCosine small_sine_and_cosine(double squared);
