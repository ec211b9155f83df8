// Things to put in a world: the lists of a scene or of a spawn.
#pragma once

#include "simulation/scene/body_schema.h"
#include "simulation/scene/joint_schema.h"
#include "simulation/scene/mesh_schema.h"
#include "simulation/scene/soft_schema.h"

typedef struct {
    MeshSet meshes;
    BodyItem *bodies;
    JointItem *joints;
    SoftItem *soft;
    size_t body_count, joint_count, soft_count;
} Fragment;

// The schema keys of a Fragment that lies at `offset` in its record.
// clang-format off
#define FRAGMENT_LIST(offset, name, length, layout, help)                                                              \
    {#name, &list_key, (offset) + offsetof(Fragment, name), help, RANGE(0, 4000000),                                   \
     LIST_OF(&map_key, .schema = &(layout)), .count_offset = (offset) + offsetof(Fragment, length)}
#define FRAGMENT_KEYS(offset)                                                                                          \
    {"meshes", &meshes_key, (offset) + offsetof(Fragment, meshes), .help = "Triangle meshes, by name."},               \
    FRAGMENT_LIST(offset, bodies, body_count, body_schema, "Rigid bodies."),                                             \
    FRAGMENT_LIST(offset, joints, joint_count, joint_schema, "Joints between bodies."),                                  \
    FRAGMENT_LIST(offset, soft, soft_count, soft_schema, "Soft bodies.")
// clang-format on
