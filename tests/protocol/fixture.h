// One world for a test to drive. JSON is written here with single quotes, which stand for double ones.
#pragma once

#include <criterion/criterion.h>

#include "protocol/history/history.h"

#define FLOOR "{'name': 'floor', 'motion': 'static', 'shape': {'type': 'plane'}}"
#define BALL "'shape': {'type': 'sphere', 'radius': 0.5}"
#define TETRAHEDRON(size)                                                                                              \
    "{'vertices': [[0,0,0], [" #size ",0,0], [0,1,0], [0,0,1]], 'triangles': [[0,2,1], [0,1,3], [0,3,2], [1,2,3]]}"

#define ADMIN ((actor){1, ROLE_ADMIN})
#define ALICE ((actor){2, ROLE_PLAY})
#define BOB ((actor){3, ROLE_PLAY})
#define WATCHER ((actor){4, ROLE_VIEW})

extern history *tested;
extern outcome happened; // since the last `send_as` or `advance`

// Lasts until the end of the test.
const char *json(const char *format, ...) __attribute__((format(printf, 1, 2)));

simulation *load_scene(const char *scene, world_limits limits, problem *why);
void open_world(const char *scene);
void open_world_within(const char *scene, world_limits limits, size_t memory);

// Every suite that uses this file has it as its `fini`.
void close_world(void);

// Returns the reply.
const value *send_as(actor sender, const char *message);
const value *expect_ok(actor sender, const char *message);

// Also checks that nothing changed and nobody was told.
void expect_refusal(actor sender, const char *message, const char *code, const char *path);

void advance(unsigned ticks);
uint64_t current_tick(void);
uint64_t current_hash(void);

const value *scene_of(simulation *world);
const value *current_scene(void);
const value *current_hello(void);
const value *notice_at(size_t index);
const value *script_reply_at(size_t index);
const value *current_events(void);

// Follows a path such as "bodies.0.name"; NULL if there is nothing there.
const value *at(const value *root, const char *path);
double number_at(const value *root, const char *path);

// As compact JSON with single quotes, or "absent".
const char *text_at(const value *root, const char *path);
