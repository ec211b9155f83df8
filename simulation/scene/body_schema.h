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
    BodyPath path; // the same keys as `def.path`, in the layout that the schema reads
    Repetition repeat;
} BodyItem;

extern const Schema body_schema; // BodyItem

// The number of bodies that the item makes: 1, or the product of its `repeat` counts.
double body_copies(const BodyItem *body);

// Returns an item that would make the body again in its present state.
BodyItem body_item_of(const carom_world *physics, Label label);
