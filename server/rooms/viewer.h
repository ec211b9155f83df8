// One stream of a world: its messages in, and its packets out. Loop thread only.
#pragma once

#include "server/replication/congestion.h"
#include "server/replication/outbox.h"
#include "server/rooms/client.h"

// WebSocket close codes.
enum {
    CLOSE_GOING_AWAY = 1001,
    CLOSE_POLICY = 1008,
    CLOSE_TRY_AGAIN = 1013,
    CLOSE_TICKET_EXPIRED = 4401,
    CLOSE_KICKED = 4403,
    CLOSE_WORLD_ENDED = 4404,
    CLOSE_NO_SEAT = 4409,
};

typedef struct {
    StreamFormat format;
    bool velocities;
    double rate; // the most frames a second; may be infinite
    View view;   // to start with
} StreamQuery;

typedef enum {
    VIEWER_LOGGING_IN,   // its world has yet to say whether it will have the player; then it is AWAITING_KEY
    VIEWER_AWAITING_KEY, // a key frame, and if it needs one a hello, makes it FOLLOWING
    VIEWER_FOLLOWING,    // it gets every frame of its channel; if it falls behind it is DRAINING
    VIEWER_DRAINING,     // it gets no frames; once it has read those on the way it is AWAITING_KEY
    VIEWER_CLOSING,
} ViewerState;

#define NOT_ORDERED UINT64_MAX

typedef struct Viewer Viewer;

// The viewers of one room. Start with `clients` and `world_rate` set, and the rest zeroed.
typedef struct {
    ClientGroup *clients;
    double world_rate; // ticks a second; infinite while there is no world
    bool has_secrets;  // the world has had some, so only admins may have the whole of it
    ARRAY(Viewer *) list;
    uint64_t sent_bytes, sent_frames, skipped_frames;
} ViewerGroup;

struct Viewer {
    ViewerGroup *group;
    size_t index; // in the group's list
    Client *client;
    Credentials *credentials; // NULL if it is no player
    StreamQuery query;
    ViewerLink link;
    Outbox outbox;
    ARRAY(Packet *) early_messages; // that came before its first hello
    CongestionEstimator congestion;
    size_t unsent_hello_size, unsent_reply_size; // as its address's usage has them
    ViewerState state;
    bool has_had_hello, needs_hello, reading_paused;
    PerspectiveKey perspective;
    uint32_t output_index; // of its perspective in the present batch; NONE if it has come since that was ordered
    uint64_t ordered_in;   // in a relay, the serial of the first wishes that had its perspective and its channel
    unsigned channel;      // as from `channel_index`
    size_t key_size;       // bytes of its last key frame
};

// One of the role view is no player, and any other must be.
Viewer *viewer_create(ViewerGroup *group, Role role, const Credentials *credentials, uint64_t address,
                      const StreamQuery *query, ViewerLink link);
void viewer_destroy(Viewer *viewer);

// Its connection calls these: for each piece of a message, for a pong, and when a blocked socket takes bytes again.
void viewer_receive(Viewer *viewer, const void *bytes, size_t size, Encoding encoding, bool last_piece);
void viewer_pong(Viewer *viewer);
void viewer_unblock(Viewer *viewer);

// The fastest channel within both the rate that it asked for and the rate that its link carries.
unsigned viewer_best_channel(const Viewer *viewer);

// Moves it to its best channel, and asks for a work item to make it a key frame.
void viewer_await_key(Viewer *viewer);

// Writes as much as its socket takes, and closes it if it has read nothing for the stall timeout.
void viewer_flush(Viewer *viewer, double now);

void viewer_close(Viewer *viewer, uint16_t code, const char *reason);
