// One thing that a client asks of a world. The loop owns it, and lends it to a worker to prepare or to perform.
#pragma once

#include "server/base/queue.h"
#include "server/stage/tree_view.h"
#include "server/store/store.h"

typedef enum {
    REQUEST_OPERATION,
    REQUEST_SCENE,
    REQUEST_HISTORY,
    REQUEST_TREE,
    REQUEST_REPLACE, // or create
    REQUEST_DELETE,
    REQUEST_LEAVE, // a client's last
} request_kind;

typedef enum {
    REQUEST_READY, // for the world's turn
    REQUEST_SLOW,  // for `request_prepare`
    REQUEST_DONE,
} request_state;

typedef struct request {
    request_kind kind;
    request_state state;
    actor sender;
    buffer input;
    bool unread; // it was refused before all its input was seen
    encoding input_format, reply_format;
    tree_query tree;
    problem why; // once it is refused

    operation *operation;
    simulation *scene;   // the new world
    carom_shape *shape;  // whose tree is wanted
    uint64_t generation; // of the world that it was prepared for; 0 if it was not

    buffer reply;
    bool created;
    connection_change change;
    store_ticket ticket; // the reply waits for it

    // The loop's own.
    struct client *owner;
    struct request *next;
    size_t size; // of the input as it came
} request;

typedef QUEUE(request) request_queue;

void request_destroy(request *job);

// Reads an operation's input, if that is not done yet.
void request_read(request *job);

// Does the slow part, beside the world's steps. `world` is NULL if there is none yet.
void request_prepare(request *job, simulation *world, const simulation_options *options);

// Ends it with its reply written: the operation's own, or the refusal in `why`.
void request_finish(request *job);
