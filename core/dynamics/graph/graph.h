// The constraint graph: bodies are its nodes, and contacts and joints its edges. The changes declared here touch
// several of its arrays at once, and keep them consistent with each other and with the broad phase.
#pragma once

#include "collision/broad_phase/broad_phase.h"
#include "dynamics/bodies/tick.h"

// It owns none of them.
typedef struct {
    BodySet *bodies;
    ContactSet *contacts;
    JointSet *joints;
    BroadPhase *broad_phase;
} BodyGraph;

// Wakes the body's whole island. Does nothing for NONE or a static body.
void wake_body(const BodyGraph *graph, uint32_t body);

// Wakes every body that it has a contact or a joint with.
void wake_neighbours(const BodyGraph *graph, uint32_t body);

// Stops the body and adds it to a ring of sleepers. `*first` is any body of that ring, or NONE to begin one.
void put_to_sleep(const BodyGraph *graph, uint32_t body, uint32_t *first);

// Call it after setting a body's velocity or force: it wakes the body, and renews its forecast and its fat box.
void body_redirected(const BodyGraph *graph, uint32_t body, const TickSettings *tick);

// Teleports a body. Nothing on the way is hit.
void place_body(const BodyGraph *graph, uint32_t body, Pose pose, const TickSettings *tick);

// Each returns the contact's slot. The first is for two bodies that have none; the second makes one if need be.
uint32_t add_contact(const BodyGraph *graph, uint32_t one, uint32_t other);
uint32_t contact_between(const BodyGraph *graph, uint32_t one, uint32_t other);

// Call it after adding or removing a joint, which may switch its bodies' contact off or on. `other` may be NONE.
void review_joined(const BodyGraph *graph, uint32_t one, uint32_t other);
