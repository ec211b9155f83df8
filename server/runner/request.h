// One thing that a client asks of a world. The loop thread owns it, and lends it to one other thread at a time: to a
// background thread to prepare, and to the world's worker to perform.
#pragma once

#include "server/base/queue.h"
#include "server/runner/login.h"
#include "server/runner/tree_view.h"
#include "server/storage/receipt.h"
#include "simulation/history/history.h"

// A larger message is parsed by a background thread, and not by the world's.
enum { MAX_INLINE_INPUT_SIZE = 64 << 10 };

// A unit of bulk is one unit of `operation_cost`, or this many bytes received or broadcast. A request within one unit
// of each is light, and costs no bulk.
enum { BULK_UNIT_SIZE = 1024 };

// The most units that one request pays for its work, which is those of a full batch. It pays for more in time.
enum { MAX_WORK_CHARGE = 1000 };

typedef enum {
    REQUEST_OPERATION,
    REQUEST_SCENE,
    REQUEST_HISTORY,
    REQUEST_TREE,
    REQUEST_REPLACE, // or create
    REQUEST_DELETE,
    REQUEST_LOGIN, // the first request of a client that is a player
    REQUEST_LEAVE, // the last request of a client that has gone
    REQUEST_SEAT,  // in one of a game's rooms; only a relay makes it, and no runner sees it
} RequestKind;

typedef enum {
    REQUEST_READY, // for a work item
    REQUEST_SLOW,  // for `request_prepare`
    REQUEST_DONE,
} RequestState;

typedef struct Request {
    RequestKind kind;
    RequestState state;
    Actor sender; // as a connection
    Login *login; // its client's, or NULL
    Buffer input;
    bool input_dropped; // it was refused, and its input is not kept
    Encoding input_encoding, reply_encoding;
    TreeQuery tree;
    bool only_creates; // a new world must replace none
    bool from_start;   // the scene is wanted as its history begins
    carom_error error; // set once it is refused

    // The loop sets these each time that it lends the request.
    bool abandoned;     // its sender has gone
    double bulk_credit; // units that its sender has left
    double bulk_wait;   // seconds until that is positive
    double spawn_wait;  // seconds until its sender may add to a world's load again

    atomic_bool cancelled; // the loop sets it while a background thread has the request, if that takes too long

    // What its sender is to be charged.
    bool is_bulk;                              // and was admitted as such
    double bulk;                               // units
    double world_seconds, preparation_seconds; // of processor time

    Operation *operation;
    Simulation *scene;   // the new world
    carom_shape *shape;  // the shape whose tree is wanted
    uint64_t generation; // of the world that it was prepared for; 0 if it was not

    Buffer reply;
    bool created; // the world is new, and replaced none
    ConnectionChange change;
    Receipt *receipt;       // the reply waits for it; NULL if there is nothing to store
    Receipt *first_receipt; // an earlier one, if a `step` is stored in parts

    // Only the loop thread uses these.
    struct Client *owner;
    struct Request *next;
    double deadline;                // by which it must begin, or be prepared; 0 until it is its client's first
    bool gave_up;                   // it was refused rather than kept waiting
    bool is_forwarded;              // by a relay, to the present owner
    size_t size;                    // of the input as it came
    uint32_t previous_subscription; // to go back to, if the store rejects a batch that subscribes
    size_t parsed_size;             // that the usage table counts as parsed
} Request;

typedef QUEUE(Request) RequestQueue;

void request_destroy(Request *request);

// Reads an operation's input, if that is not done yet.
void request_read(Request *request);

// Whether it may make a change that a store must keep before it is answered. Until an operation is read, its sender's
// role decides.
bool request_may_change_world(const Request *request);

// Whether its only result would be a reply that nobody reads.
bool request_is_moot(const Request *request);

// Whether it is an operation, already read, that is more than light.
bool request_needs_credit(const Request *request);

// Refuses an operation that was just read if it needs credit and its sender has none, or is a spawn that must wait.
void request_admit(Request *request);

// The units of bulk that a finished request costs, if it made that many bytes of notices.
double request_bulk(const Request *request, size_t broadcast_size);

// Does the slow part, on a background thread while the world steps. `simulation` is NULL if there is none yet.
void request_prepare(Request *request, Simulation *simulation, const SimulationOptions *options);

// Ends it with its reply written: the operation's own, or the refusal in `error`.
void request_finish(Request *request);

// Whether the reply of a finished request must still wait for the store, or for the runner to act on the store's
// decision. `runner_is_idle` says that the loop has taken in all of the runner's work.
bool request_awaits_store(const Request *request, bool runner_is_idle);

// Once that wait is over, corrects the reply if the store rejected the change.
void request_apply_receipt(Request *request);
