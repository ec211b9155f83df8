// A scene's `players` key: who may take part, and what they may do.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_OPERATION_TYPES = 64 };

// Operations go by their index in the table of operations.
typedef struct {
    bool is_game;                      // the scene has `players` or `rules`, so a player joins on connecting
    bool limits_ops;                   // otherwise the role play has all its operations
    uint64_t ops;                      // a bit for each that it has
    double rates[MAX_OPERATION_TYPES]; // the most a second for one player; 0 for no limit
    double linger;                     // s
    double view;                       // m: the radius of the view that it imposes; 0 for none
    uint32_t seats, max_owned;         // 0 for no limit
    const char **teams;
    size_t team_count;
    struct RoomSettings {
        uint32_t max; // 0 if the scene has no rooms
        double empty; // s
    } rooms;
} PlayerSettings;
