// One connection's requests to a world, which are performed and answered in the order in which they came. A request
// moves from `incoming` to `pending`, then to the group's `replies`. Loop thread only.
#pragma once

#include "server/identity/credentials.h"
#include "server/rooms/alarm.h"
#include "server/rooms/services.h"

// A client with more bytes of replies than this unsent is neither read nor served.
enum { MAX_UNSENT_REPLY_SIZE = 2 << 20 };

typedef struct Client Client;

typedef struct {
    uint32_t client;
    uint64_t address;
} ClientAddress;

// The clients of one room. Start with the first three members set, and the rest zeroed.
typedef struct {
    Services *services;
    const char *world_name;
    Alarm *alarm; // the room's

    ARRAY(Client *) all;      // with those that have left but still have requests
    size_t playing_count;     // of those, the players with the role play
    size_t preparation_count; // requests that background threads have
    ARRAY(Client *) waiting;  // those with pending requests, in the order in which they are served
    RequestQueue replies;     // finished requests that are not yet answered
    bool wants_work_item;     // one is needed now, even with no tick or request to do

    ARRAY(ClientAddress) players; // a ring of those who lately sent operations, which outlasts their connections
    size_t player_count;          // ever put in it
} ClientGroup;

typedef void AnswerFunction(void *context, Request *request);

struct Client {
    ClientGroup *group;
    size_t index; // in the group's list
    uint64_t address;
    Actor identity; // as a connection
    uint32_t id;    // that it goes by in the world: its player's, once that is known
    Login *login;   // NULL if it is no player
    Encoding reply_encoding;
    uint32_t subscription;
    View view;
    Usage *usage;     // of its address
    Quota quota;      // its own
    double resume_at; // its requests wait until then

    AnswerFunction *answer; // NULL once the connection has gone
    void *context;

    Request *incoming;    // while its bytes arrive
    RequestQueue pending; // not yet performed
    size_t unanswered_count, unanswered_size;
    size_t unsent_size; // bytes of replies that its connection still holds
    bool has_sent_operation;
    bool awaits_hello; // its requests wait, so that each reply comes after the hello and after its own notices
    bool awaits_store; // set only within `client_group_send_replies`

    Request *preparing; // the first pending request, while a background thread has it
    Task preparation;
    Simulation *prepared_for;
};

Client *client_join(ClientGroup *group, Role role, uint64_t address, Encoding reply_encoding, AnswerFunction *answer,
                    void *context);

// Makes a new client a player. That takes a request, which comes before its others and is answered like them.
void client_log_in(Client *client, const Credentials *credentials, Joining joining);

// Has every player log in again before their next request, for a world that has another owner now.
void client_group_log_in_again(ClientGroup *group);

// Its requests that would change the world are still performed, and the others are dropped. It frees itself after them.
void client_leave(Client *client);

// A request is begun, fed its bytes in any number of pieces, and submitted. One that passes a limit is answered with
// the error, in its place among the others.
Request *client_begin(Client *client, RequestKind kind, Encoding input_encoding);
void client_feed(Client *client, const void *bytes, size_t size);
void client_submit(Client *client);

// Has the first pending request, on which no work has begun, answered with the error at once.
void client_refuse_first(Client *client, const carom_error *error);

// Each reply counts against the client's address until the client leaves, or its connection tells how much is left.
void client_set_unsent_size(Client *client, size_t size);

// Whether it has so many requests unanswered that its connection should not be read for now.
bool client_is_swamped(const Client *client);

// Answers the finished requests that need not wait for the store. `runner_is_idle` says that no work item is running.
void client_group_send_replies(ClientGroup *group, bool runner_is_idle);

// Charges a player's address for seconds by which its things made steps late. It does nothing if the player is no
// longer remembered.
void client_group_charge_player(ClientGroup *group, uint32_t client, double seconds, double now);

// The group must have no clients.
void client_group_free(ClientGroup *group);
