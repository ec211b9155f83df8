// Estimates of how many bytes a thing takes: its memory, plus its text in a hello. They follow from counts alone, so
// that every build refuses and evicts alike. A test holds them above what the allocator reports.
#pragma once

#include "carom/body.h"
#include "carom/mesh.h"
#include "carom/shape.h"
#include "carom/soft.h"

enum {
    // A byte of hello counts this many times, since the server holds it as MessagePack and as the longer JSON.
    TEXT_WEIGHT = 4,

    // Each of these includes a name, a primitive shape, and the first FREE_TEXT bytes of a shape's text and of data.
    BODY_BYTES = 5120,
    JOINT_BYTES = 24 << 10, // a mechanism that is like no other has the lanes of a solver's block to itself
    FREE_TEXT = 128,
    BODY_TEXT = 256, // about, in a hello, without those

    PRIMITIVE_MEMORY = 832,
    ASSET_MEMORY = 512, // the records of a shared shape or data
    PATH_KEY_MEMORY = 128,
    PATH_KEY_TEXT = 100,
    WHEEL_MEMORY = 2048, // with the scratch of a step
    WHEEL_TEXT = 192,
    VEHICLE_TEXT = 512,
    ITEM_MEMORY = 768, // the record that a body, joint, soft body or operation is read into
};

// With all that the core works out for it once, and its triangles in a hello.
uint64_t mesh_footprint(const carom_mesh *mesh);

// With the triangles that draw it. It leaves out the text of its definition, its mesh, and parts that are no
// primitives.
uint64_t shape_footprint(const carom_shape *shape);

// Without a solid's shape.
uint64_t soft_footprint(const carom_soft_def *def, uint64_t point_count);

// Without its shape, if that is no primitive.
uint64_t body_footprint(const carom_body_def *def);

uint64_t path_footprint(size_t key_count);
uint64_t vehicle_footprint(size_t wheel_count);
