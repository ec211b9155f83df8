// What happened during a step.
#ifndef CAROM_EVENT_H
#define CAROM_EVENT_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

typedef enum {
    CAROM_EVENT_CONTACT,  // a and b began to touch
    CAROM_EVENT_SEPARATE, // a and b parted
    CAROM_EVENT_ENTER,    // the body or soft body b entered the sensor a
    CAROM_EVENT_EXIT,     // b left the sensor a
    CAROM_EVENT_BREAK,    // the body or joint a broke and is gone; `ids` are a body's pieces
    CAROM_EVENT_UNSTABLE, // the soft body a was too stiff for its explicit integrator, and is gone
    CAROM_EVENT_REMOVED,  // the step removed a: it broke, left the bounds, blew up, or hung on a body that did
} carom_event_type;

typedef struct {
    carom_event_type type;
    carom_id a, b;
    carom_vector point;             // the average of the contact points
    carom_vector normal;            // from a to b
    carom_vector relative_velocity; // of b against a at the point, before the impact
    double impulse;                 // along the normal, over the tick
    const carom_id *ids;
    size_t id_count;
} carom_event;

// Turns contact and separate events on or off; they start off, as a pile makes many. The state is the same either way.
void carom_world_report_contacts(carom_world *world, bool report);

// The events of the last step, in a repeatable order. They last until the next step, restore or
// carom_body_shatter.
const carom_event *carom_world_events(const carom_world *world, size_t *count);

CAROM_END_DECLARATIONS

#endif
