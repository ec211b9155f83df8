// One thing that a client asks of a world. The loop owns it, and lends it to a worker to prepare or to perform.
#pragma once

#include "server/base/queue.h"
#include "server/runner/tree_view.h"
#include "server/storage/store.h"

typedef enum {
    REQUEST_OPERATION,
    REQUEST_SCENE,
    REQUEST_HISTORY,
    REQUEST_TREE,
    REQUEST_REPLACE, // or create
    REQUEST_DELETE,
    REQUEST_LEAVE, // a client's last
} RequestKind;

typedef enum {
    REQUEST_READY, // for the world's turn
    REQUEST_SLOW,  // for `request_prepare`
    REQUEST_DONE,
} RequestState;

typedef struct Request {
    RequestKind kind;
    RequestState state;
    Actor sender;
    Buffer input;
    bool unread; // it was refused before all its input was seen
    Encoding input_format, reply_format;
    TreeQuery tree;
    carom_error error; // once it is refused

    Operation *operation;
    Simulation *scene;   // the new world
    carom_shape *shape;  // whose tree is wanted
    uint64_t generation; // of the world that it was prepared for; 0 if it was not

    Buffer reply;
    bool created;
    ConnectionChange change;
    StoreTicket ticket; // the reply waits for it

    // The loop's own.
    struct Client *owner;
    struct Request *next;
    size_t size; // of the input as it came
} Request;

typedef QUEUE(Request) RequestQueue;

void request_destroy(Request *request);

// Reads an operation's input, if that is not done yet.
void request_read(Request *request);

// Does the slow part, beside the world's steps. `simulation` is NULL if there is none yet.
void request_prepare(Request *request, Simulation *simulation, const SimulationOptions *options);

// Ends it with its reply written: the operation's own, or the refusal in `why`.
void request_finish(Request *request);
