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
    carom_soft_def def; // its bodies are not yet known
    carom_soft_model *model;
    Reference body;
    PinItem *pins;
    size_t pin_count, velocity_count;
} SoftItem;

extern const Schema soft_schema; // soft_item

extern const KeyType pin_key;    // pin_item
extern const KeyType spring_key; // carom_spring

// The item that makes the soft body as it stands. It lasts until the world next changes.
SoftItem soft_item_of(carom_world *physics, Label label, Arena *arena);
