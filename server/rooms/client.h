// One connection's requests to a world, which are performed and answered in the order in which they came.
#pragma once

#include "server/rooms/room.h"

typedef struct Client {
    Room *room;
    Actor identity;
    Encoding reply_format;
    uint32_t subscription;

    void (*answer)(void *context, Request *done); // NULL once the connection has gone
    void *context;

    Request *incoming;    // while its bytes arrive
    RequestQueue pending; // not yet performed
    size_t unanswered, unanswered_size;
    bool has_asked;

    Request *preparing; // the first pending one, while a worker has it
    Task preparation;
    Simulation *prepared_for;
} Client;

Client *client_join(Room *room, Role granted, Encoding reply_format, void (*answer)(void *context, Request *request),
                    void *context);

// Its requests are still performed, but for the slow ones. It frees itself after them.
void client_leave(Client *client);

// A request is begun, fed its bytes in any number of pieces, and submitted. Setting its `why` refuses it.
Request *client_begin(Client *client, RequestKind kind, Encoding input_format);
void client_feed(Client *client, const void *bytes, size_t size);
void client_submit(Client *client);

// Whether it has asked so much that its connection should not be read for now.
bool client_is_swamped(const Client *client);

// Sends the reply, and frees the request.
void client_answer(Request *request);
