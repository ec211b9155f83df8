// The values, handles and errors that every other header uses.
#ifndef CAROM_TYPES_H
#define CAROM_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CAROM_VERSION_MAJOR 0
#define CAROM_VERSION_MINOR 1
#define CAROM_VERSION_PATCH 0

#ifdef __cplusplus
#define CAROM_BEGIN_DECLARATIONS extern "C" {
#define CAROM_END_DECLARATIONS }
#else
#define CAROM_BEGIN_DECLARATIONS
#define CAROM_END_DECLARATIONS
#endif

typedef struct carom_world carom_world;
typedef struct carom_shape carom_shape;
typedef struct carom_mesh carom_mesh;

// Names a body, joint or soft body. A world counts from 1 and never reuses an id; 0 is none.
typedef uint32_t carom_id;

typedef struct {
    double x, y, z;
} carom_vector;

// A quaternion, normalised on input. No turn is {0, 0, 0, 1}; all zeros are refused.
typedef struct {
    double x, y, z, w;
} carom_rotation;

typedef struct {
    carom_vector position;
    carom_rotation rotation;
} carom_pose;

typedef struct {
    uint32_t corners[3];
} carom_triangle;

// A view of triangles that someone else owns.
typedef struct {
    const carom_vector *vertices;
    size_t vertex_count;
    const carom_triangle *triangles;
    size_t triangle_count;
} carom_surface;

typedef enum {
    CAROM_INTEGRATOR_EULER, // semi-implicit
    CAROM_INTEGRATOR_FORWARD_EULER,
    CAROM_INTEGRATOR_MIDPOINT,
    CAROM_INTEGRATOR_RK4,
    CAROM_INTEGRATOR_IMPLICIT, // backward Euler, for soft bodies only
} carom_integrator;

typedef enum {
    CAROM_OK,
    CAROM_ERROR_INVALID,   // a value is missing, out of its range or not a number
    CAROM_ERROR_NOT_FOUND, // an id or a holder names nothing, or a thing of another kind
    CAROM_ERROR_LIMIT,     // there would be too much of something
    CAROM_ERROR_MEMORY,

    // The calls of this API never report the codes below. The scene reader and the server do, in the same type.
    CAROM_ERROR_SYNTAX,
    CAROM_ERROR_UNKNOWN_KEY,
    CAROM_ERROR_UNKNOWN_OP,
    CAROM_ERROR_UNAUTHORIZED,
    CAROM_ERROR_FORBIDDEN,
    CAROM_ERROR_CONFLICT,
    CAROM_ERROR_TOO_LARGE,
    CAROM_ERROR_RATE_LIMITED,
    CAROM_ERROR_UNSTABLE,
    CAROM_ERROR_STORAGE,
    CAROM_ERROR_UNAVAILABLE,
} carom_status;

// A limit on the work of calls whose input comes from someone you do not trust. Work is a count of geometric tests,
// weighted so that a unit takes roughly 10 ns; no clock is read. Several calls may share one budget.
typedef struct carom_work_budget {
    uint64_t allowed;
    uint64_t spent; // each call adds to it
    bool exhausted; // a call was refused, as it needed more work than was left, or more memory than there is

    // May be NULL. Called when `spent` passes `allowed`, which it may raise, so that a budget can be given out in
    // slices.
    void (*extend)(struct carom_work_budget *budget);
} carom_work_budget;

// Why a call failed; one that succeeds leaves it as it is. Every `error` argument may be NULL.
typedef struct {
    carom_status code;
    char path[192]; // the field at fault, spelled as in a scene, such as "parts[2].shape.radius"; may be empty
    char message[384];
    unsigned line, column; // of a syntax error in text, from 1; otherwise 0
} carom_error;

#endif
