// One world for a test to drive. JSON is written here with single quotes, which stand for double ones.
#pragma once

#include <criterion/criterion.h>

#include "simulation/history/presence.h"

#define FLOOR "{'name': 'floor', 'motion': 'static', 'shape': {'type': 'plane'}}"
#define BALL "'shape': {'type': 'sphere', 'radius': 0.5}"
#define TETRAHEDRON(size)                                                                                              \
    "{'vertices': [[0,0,0], [" #size ",0,0], [0,1,0], [0,0,1]], 'triangles': [[0,2,1], [0,1,3], [0,3,2], [1,2,3]]}"

#define ADMIN ((Actor){1, ROLE_ADMIN})
#define ALICE ((Actor){2, ROLE_PLAY})
#define BOB ((Actor){3, ROLE_PLAY})
#define WATCHER ((Actor){4, ROLE_VIEW})

extern History *tested;
extern Outcome happened; // since the last `send_as` or `advance`

// Lasts until the end of the test.
const char *json(const char *format, ...) __attribute__((format(printf, 1, 2)));

Simulation *load_scene(const char *scene, WorldLimits limits, carom_error *error);
void open_world(const char *scene);
void open_world_within(const char *scene, WorldLimits limits, size_t memory);

// Every suite that uses this file has it as its `fini`.
void close_world(void);

// A connection with a ticket. It returns the sender of that connection's operations.
Actor connect_as(uint32_t connection, const char *name, const char *team);

Operation *read_operation(Actor sender, const char *message);

// Returns the reply.
const Value *send_as(Actor sender, const char *message);
const Value *expect_ok(Actor sender, const char *message);

// Also checks that nothing changed and nobody was told.
void expect_error(Actor sender, const char *message, const char *code, const char *path);

void advance(unsigned ticks);
uint64_t current_tick(void);
uint64_t current_hash(void);

const Value *scene_of(Simulation *simulation);
const Value *current_scene(void);
const Value *current_hello(void);
const Value *notice_at(size_t index);
const Value *script_reply_at(size_t index);
const Value *current_events(void);

// Follows a path such as "bodies.0.name"; NULL if there is nothing there.
const Value *at(const Value *root, const char *path);
double number_at(const Value *root, const char *path);

// As compact JSON with single quotes, or "absent".
const char *text_at(const Value *root, const char *path);
