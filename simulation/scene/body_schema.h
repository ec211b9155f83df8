// The keys of a rigid body.
#pragma once

#include "carom/body.h"
#include "simulation/scene/label.h"

typedef struct {
    uint32_t count[3]; // zeros for a single body
    carom_vector step;
} Repetition;

typedef struct {
    const carom_path_key *keys;
    size_t count;
    bool loop;
} BodyPath;

typedef struct {
    Label label;
    carom_body_def def;
    BodyPath path; // as in `def`
    Repetition repeat;
} BodyItem;

extern const Schema body_schema; // body_item

// How many bodies it stands for.
double body_copies(const BodyItem *body);

// The item that makes the body as it stands.
BodyItem body_item_of(const carom_world *physics, Label label);
