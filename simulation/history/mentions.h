// The things that an operation's message refers to, and the names that it gives to new things.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/encoding/value.h"

typedef struct {
    carom_id id;      // 0 if it goes by name
    const char *name; // lasts as long as the message
    bool is_new;      // a spawn gives this name to a new thing
} Mention;

typedef ARRAY(Mention) MentionList;

// Adds them in the order in which they take effect.
void mentions_collect(const Value *operation, MentionList *mentions);
