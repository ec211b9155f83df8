// The keys of a soft body.
#pragma once

#include "carom/soft.h"
#include "protocol/scene/label.h"

typedef struct {
    carom_pin def;
    reference body;
} pin_item;

typedef struct {
    label label;
    carom_soft_def def; // its bodies are not yet known
    carom_soft_model *model;
    reference body;
    pin_item *pins;
    size_t pin_count, velocity_count;
} soft_item;

extern const form soft_form; // soft_item

extern const key_type pin_key;    // pin_item
extern const key_type spring_key; // carom_spring

// The item that makes the soft body as it stands. It lasts until the world next changes.
soft_item soft_item_of(carom_world *physics, label tag, arena *memory);
