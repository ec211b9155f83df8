// What soft bodies ask of the wide kernels, and the memory that they share with them.
#pragma once

#include "math/four.h"
#include "math/precise.h"

enum { ACROSS, DOWN }; // the ways that a sheet's threads run

// A step of a sheet, in floats. They hold only differences and corrections, so a cloth is as exact anywhere in the
// world. Masses count free points, and a share is the move for a unit of error.
typedef struct {
    uint32_t counts[2]; // of points, each way
    uint32_t pitch;     // from one row's records to the next
    Float4 *links[2];   // from each point to the next, and that link's slack
    Float4 *moves;      // of each point so far, and its inverse mass
    Float4 *travels;    // of each point in the step, before any move
    void *strip;        // SHEET_STRIP_BYTES for each point of the longest thread, on a cache line
} SheetRecords;

enum { SHEET_STRIP_BYTES = 10 * 64 };

// Two vectors past the last point, and one past the last previous place, must be readable.
typedef struct {
    const Dvec3 *points, *slack;
    const Dvec3 *previous; // NULL if the travels are not wanted
    const double *inverse_masses;
    double point_mass;
} SheetSource;

typedef struct {
    bool rising;        // it runs from the top right of a cell, not the top left
    float rest, locked; // squared lengths
    float spring, damper, jam;
} SheetDiagonal;

typedef struct {
    int way;
    float length, compliance;
    float pull_limit;
    bool elastic;
} SheetThread;

typedef struct {
    // Keeps the points in `previous`, and moves them as their velocities and a change of those would.
    void (*fly)(Dvec3 *points, Dvec3 *previous, const Dvec3 *velocities, uint32_t count, Dvec3 change, double step);
    void (*find_velocities)(Dvec3 *velocities, const Dvec3 *points, const Dvec3 *previous, uint32_t count, double step);

    void (*load_sheet)(const SheetRecords *sheet, const SheetSource *source);
    void (*straighten)(const SheetRecords *sheet, int way, float share);
    void (*unshear)(const SheetRecords *sheet, SheetDiagonal diagonal);
    float (*tighten)(const SheetRecords *sheet, SheetThread thread); // returns the greatest pull
    void (*store_sheet)(const SheetRecords *sheet, Dvec3 *points);
} SoftKernels;

// Those of the instruction set with so many lanes.
const SoftKernels *soft_kernels_of(uint32_t lanes);
