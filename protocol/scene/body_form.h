// The keys of a rigid body.
#pragma once

#include "carom/body.h"
#include "protocol/scene/label.h"

typedef struct {
    uint32_t count[3]; // zeros for a single body
    carom_vector step;
} repetition;

typedef struct {
    const carom_path_key *keys;
    size_t count;
    bool loop;
} body_path;

typedef struct {
    label label;
    carom_body_def def;
    body_path path; // as in `def`
    repetition repeat;
} body_item;

extern const form body_form; // body_item

// How many bodies it stands for.
double body_copies(const body_item *body);

// The item that makes the body as it stands.
body_item body_item_of(const carom_world *physics, label tag);
