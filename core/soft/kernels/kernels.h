// What soft bodies ask of the wide kernels, and the memory that they share with them.
#pragma once

#include "math/four.h"
#include "math/precise.h"

enum { ACROSS, DOWN }; // the ways that a cloth's threads run

// A step of cloth, in floats. They hold only differences and corrections, so cloth is as accurate anywhere in the
// world. Inverse masses are relative to a free point's, and a `share` is the correction for a unit of error.
typedef struct {
    uint32_t counts[2]; // of points, each way
    uint32_t pitch;     // from one row's records to the next
    Float4 *links[2];   // from each point to the next, and that link's slack
    Float4 *moves;      // of each point so far, and its inverse mass
    Float4 *travels;    // of each point in the step, before any move
    void *strip;        // SHEET_STRIP_BYTES for each point of the longest thread, on a cache line
} ClothRecords;

enum { CLOTH_STRIP_BYTES = 10 * 64 };

// Two vectors past the last point, and one past the last previous place, must be readable.
typedef struct {
    const Dvec3 *points, *slack;
    const Dvec3 *previous; // NULL if the travels are not wanted
    const double *inverse_masses;
    double point_mass;
} ClothSource;

typedef struct {
    bool rising;        // it runs from the top right of a cell, not the top left
    float rest, locked; // squared lengths
    float spring, damper, jam;
} ClothDiagonal;

typedef struct {
    int way;
    float length, compliance;
    float pull_limit;
    bool elastic;
} ClothThread;

typedef struct {
    // Copies the points to `previous`, and moves each by (velocity + change)·step.
    void (*predict_positions)(Dvec3 *points, Dvec3 *previous, const Dvec3 *velocities, uint32_t count, Dvec3 change,
                              double step);
    void (*find_velocities)(Dvec3 *velocities, const Dvec3 *points, const Dvec3 *previous, uint32_t count, double step);

    void (*load_cloth)(const ClothRecords *cloth, const ClothSource *source);
    void (*solve_bending)(const ClothRecords *cloth, int way, float share);
    void (*solve_shear)(const ClothRecords *cloth, ClothDiagonal diagonal);
    float (*solve_stretch)(const ClothRecords *cloth, ClothThread thread); // returns the greatest pull
    void (*store_cloth)(const ClothRecords *cloth, Dvec3 *points);
} SoftKernels;

// The kernels of the instruction set with so many lanes.
const SoftKernels *soft_kernels_of(uint32_t lanes);
