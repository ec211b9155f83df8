// The keys of a soft body.
#pragma once

#include "carom/soft.h"
#include "simulation/scene/label.h"

typedef struct {
    carom_pin def;
    Reference body;
} PinItem;

typedef struct {
    Label label;
    carom_soft_def def; // without body ids, which come from `body` and `pins` when it is added to a world
    carom_soft_model *model;
    Reference body;
    PinItem *pins;
    size_t pin_count, velocity_count;
} SoftItem;

extern const Schema soft_schema; // SoftItem

extern const KeyType pin_key;    // PinItem
extern const KeyType spring_key; // carom_spring

// Returns an item that would make the soft body again in its present state. It is valid until the world next changes.
SoftItem soft_item_of(carom_world *physics, Label label, Arena *arena);
