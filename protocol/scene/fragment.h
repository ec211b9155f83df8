// Things to put in a world: the lists of a scene or of a spawn.
#pragma once

#include "protocol/scene/body_form.h"
#include "protocol/scene/joint_form.h"
#include "protocol/scene/mesh_form.h"
#include "protocol/scene/soft_form.h"

typedef struct {
    mesh_set meshes;
    body_item *bodies;
    joint_item *joints;
    soft_item *soft;
    size_t body_count, joint_count, soft_count;
} fragment;

// The rows for a fragment at that offset.
// clang-format off
#define FRAGMENT_LIST(offset, name, length, layout, help)                                                              \
    {#name, &list_key, (offset) + offsetof(fragment, name), help, RANGE(0, 4000000),                                   \
     LIST_OF(&map_key, .form = &(layout)), .count_offset = (offset) + offsetof(fragment, length)}
#define FRAGMENT_KEYS(offset)                                                                                          \
    {"meshes", &meshes_key, (offset) + offsetof(fragment, meshes), .help = "Triangle meshes, by name."},               \
    FRAGMENT_LIST(offset, bodies, body_count, body_form, "Rigid bodies."),                                             \
    FRAGMENT_LIST(offset, joints, joint_count, joint_form, "Joints between bodies."),                                  \
    FRAGMENT_LIST(offset, soft, soft_count, soft_form, "Soft bodies.")
// clang-format on
