// The numbers that steer the broad phase. Changing one changes results.
#pragma once

// A fat box leads its body by this many ticks of travel. More makes pairs that never touch; less makes more queries.
#define FAT_BOX_LEAD 2.5f

enum {
    // Edits for each leaf after which the tree of awake bodies is rebuilt. This one changes only the speed.
    AWAKE_EDITS_PER_LEAF = 3,

    // Boxes that overlap one body's. A cube in a lattice has 27, so only a large or long body, or a heap, has more.
    MANY_NEIGHBOURS = 64,

    // The budget of the bodies with more: the boxes that they may find in a tick, and the contacts that the world may
    // have while they get new ones. Each is a fixed part, under which small worlds always stay, and a part a body.
    NEIGHBOURS_BASE = 1 << 18,
    NEIGHBOURS_PER_BODY = 32,
    CONTACTS_BASE = 1 << 17,
    CONTACTS_PER_BODY = 16,

    // A body with more than this many inside it is in a heap. Twelve equal spheres can touch one.
    MAX_BODIES_INSIDE = 12,
    // The contacts that a body in a heap keeps: about as many as it would have in a pile.
    CONTACTS_IN_A_HEAP = 16,
};

// A body is inside another if their centres are closer than this many of the smaller inner radius. At 2 they
// touch, and resting bodies sink in by far less than the difference.
#define INSIDE_DISTANCE 1.9f
