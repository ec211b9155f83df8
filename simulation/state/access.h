// The sender of an operation, its role, and the player that it is.
#pragma once

#include <stdint.h>

typedef enum { ROLE_VIEW, ROLE_PLAY, ROLE_ADMIN } Role;

extern const char *const role_names[];

// Connections get ids from 1 up to here, and players who have no connection get the rest.
#define FIRST_BOT_ID 0xf0000000U

typedef struct {
    uint32_t client; // a connection's id, or that of the first connection of its player; 0 is the scene's script
    Role role;
} Actor;

#define SCRIPT_ACTOR ((Actor){0, ROLE_ADMIN})

enum { PLAYER_NAME_SIZE = 129 }; // bytes, with the final zero; a player's name also fits a body

// Who a player is, on any connection and any server. An empty name is nobody, and an empty team is none.
typedef struct {
    char name[PLAYER_NAME_SIZE], team[PLAYER_NAME_SIZE];
} Identity;
