// Debug drawing: the world as the physics sees it, as lines that any renderer can show.
#ifndef CAROM_DRAW_H
#define CAROM_DRAW_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

typedef enum {
    CAROM_DRAW_SHAPES = 1,      // what bodies collide as, the wheels of vehicles, and soft bodies
    CAROM_DRAW_BOUNDS = 2,      // bodies' boxes in the broad phase
    CAROM_DRAW_CENTERS = 4,     // the axes of each dynamic body, at its centre of mass
    CAROM_DRAW_JOINTS = 8,      // from each body's centre to its anchor, between the anchors, and the axis
    CAROM_DRAW_CONTACTS = 16,   // the normal at each point of contact
    CAROM_DRAW_VELOCITIES = 32, // of centres of mass
} carom_draw_layer;

typedef struct {
    carom_vector from, to;  // m, in the world
    uint32_t color;         // 0xRRGGBB; for a shape it tells static, kinematic, awake, asleep and sensor apart
    carom_draw_layer layer; // that it belongs to
    carom_id id;            // of its body, joint or soft body; for a contact, the body that the normal points into
} carom_line;

typedef struct {
    void (*line)(void *context, const carom_line *line); // must not change the world; required
    void *context;                                       // for `line`; NULL
    uint32_t layers;                                     // as bits; CAROM_DRAW_SHAPES | CAROM_DRAW_JOINTS
    carom_vector center;                                 // m: the middle of what is drawn; 0
    double reach;         // m from there along each axis: what lies wholly beyond is left out; 1e9
    double marker_size;   // m: the length of axes and normals; 0.2
    double velocity_time; // s: a velocity is drawn as the way that it goes in this time; 0.1
} carom_draw_def;

carom_draw_def carom_draw_defaults(void);

// Calls `line` for every line, on the caller's thread. It allocates nothing.
carom_status carom_world_draw(const carom_world *world, const carom_draw_def *def, carom_error *error);

CAROM_END_DECLARATIONS

#endif
