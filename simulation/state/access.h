// The sender of an operation, and its role.
#pragma once

#include <stdint.h>

typedef enum { ROLE_VIEW, ROLE_PLAY, ROLE_ADMIN } Role;

extern const char *const role_names[];

typedef struct {
    uint32_t client; // a connection's id, from 1 and never reused; 0 is the scene's script
    Role role;
} Actor;

#define SCRIPT_ACTOR ((Actor){0, ROLE_ADMIN})
