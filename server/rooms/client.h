// One connection's requests to a world, which are performed and answered in the order in which they came.
#pragma once

#include "server/rooms/room.h"

// A client with more bytes of replies than this unsent is neither read nor served.
enum { MAX_UNSENT_REPLY_SIZE = 2 << 20 };

typedef struct Client {
    Room *room;
    Actor identity;
    Encoding reply_format;
    uint32_t subscription;
    Usage *usage;     // of its address
    Quota quota;      // its own
    double resume_at; // its requests wait until then

    void (*answer)(void *context, Request *done); // NULL once the connection has gone
    void *context;

    Request *incoming;    // while its bytes arrive
    RequestQueue pending; // not yet performed
    size_t unanswered, unanswered_size;
    size_t unsent_size; // bytes of replies that its connection still holds
    bool has_asked;
    bool awaits_store; // set only within `room_send_replies`

    Request *preparing; // the first pending one, while a worker has it
    Task preparation;
    Simulation *prepared_for;
} Client;

Client *client_join(Room *room, Role role, uint64_t address, Encoding reply_format,
                    void (*answer)(void *context, Request *request), void *context);

// Its requests that would change the world are still performed, and the others are dropped. It frees itself after them.
void client_leave(Client *client);

// A request is begun, fed its bytes in any number of pieces, and submitted. One that passes a limit is answered with
// the error, in its place among the others.
Request *client_begin(Client *client, RequestKind kind, Encoding input_format);
void client_feed(Client *client, const void *bytes, size_t size);
void client_submit(Client *client);

// Each reply counts against the client's address until the client leaves, or its connection tells how much is left.
void client_set_unsent_size(Client *client, size_t size);

// Whether it has asked so much that its connection should not be read for now.
bool client_is_swamped(const Client *client);

// Sends the reply, and frees the request.
void client_answer(Request *request);
