// A guest is a player with no ticket. Their name is a hash of a random secret, so any server knows them again by that
// secret and need remember nothing.
#pragma once

#include <stdbool.h>

#include "simulation/state/access.h"

enum { GUEST_SECRET_SIZE = 71 }; // bytes, with the final zero

typedef struct {
    Identity identity;
    char secret[GUEST_SECRET_SIZE];
} Guest;

// A secret also serves as a token for the role play. So it is sealed with `lock`, the token that locks that role or "",
// and a change of that token voids it.
Guest guest_create(const char *lock);

// Fails unless `secret` is that of a guest, under this lock.
bool guest_recognize(const char *secret, const char *lock, Guest *guest);
