// One stream of a world. A viewer that keeps up gets every packet of its channel. One that does not is sent no more
// frames until it has read what is on the way, and then a key frame of the present.
#pragma once

#include "server/host/client.h"
#include "server/host/outbox.h"

enum { CLOSE_GOING_AWAY = 1001, CLOSE_POLICY = 1008, CLOSE_WORLD_ENDED = 4404 };

typedef struct viewer viewer;

typedef struct {
    stream_format format;
    bool velocities;
    double rate; // the most frames a second; may be infinite
} stream_query;

viewer *viewer_create(room *place, role granted, const stream_query *query, viewer_link link);
void viewer_destroy(viewer *watcher);

// What happens on its connection.
void viewer_receive(viewer *watcher, const void *bytes, size_t size, encoding format, bool last_piece);
void viewer_pong(viewer *watcher);
void viewer_unblock(viewer *watcher);

// For the room: before a turn, after it, and once the next has been started.
void viewers_order(room *place, bulletin *news);
void viewers_deliver(room *place, const bulletin *news, double now);
void viewers_flush(room *place, double now);

void viewers_close(room *place, uint16_t code, const char *reason);

bool refuse_rate(problem *why, const serve_options *options);
