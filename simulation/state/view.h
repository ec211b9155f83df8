// The part of a world that a viewer asks to be sent.
#pragma once

#include "carom/types.h"

// A zeroed one is the whole world. With a radius and no centre, it follows the body that the player controls.
typedef struct {
    double radius; // m
    carom_id follow;
    bool has_position;
    carom_vector position;
} View;
