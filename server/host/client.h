// One connection's requests to a world, which are performed and answered in the order in which they came.
#pragma once

#include "server/host/room.h"

typedef struct client {
    room *place;
    actor identity;
    encoding reply_format;
    uint32_t subscription;

    void (*answer)(void *context, request *done); // NULL once the connection has gone
    void *context;

    request *incoming;     // while its bytes arrive
    request_queue pending; // not yet performed
    size_t unanswered, unanswered_size;
    bool has_asked;

    request *preparing; // the first pending one, while a worker has it
    task preparation;
    simulation *prepared_for;
} client;

client *client_join(room *place, role granted, encoding reply_format, void (*answer)(void *context, request *done),
                    void *context);

// Its requests are still performed, but for the slow ones. It frees itself after them.
void client_leave(client *leaving);

// A request is begun, fed its bytes in any number of pieces, and submitted. Setting its `why` refuses it.
request *client_begin(client *sender, request_kind kind, encoding input_format);
void client_feed(client *sender, const void *bytes, size_t size);
void client_submit(client *sender);

// Whether it has asked so much that its connection should not be read for now.
bool client_is_swamped(const client *sender);

// Sends the reply, and frees the request.
void client_answer(request *done);
