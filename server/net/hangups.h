// Ends the connections whose client hangs up while libwebsockets holds bytes for it. The library would wait seconds for
// those to leave, and spin on the end of the input all that time.
#pragma once

#include <libwebsockets.h>
#include <stdbool.h>
#include <uv.h>

typedef struct {
    int poller;
    uv_poll_t events;
} HangupWatch;

// Returns false, with `errno` set, if the system has no file left.
bool hangups_open(HangupWatch *watch, uv_loop_t *loop);
void hangups_close(HangupWatch *watch);

// Call it whenever a write leaves a remainder.
void hangups_expect(const HangupWatch *watch, struct lws *socket);

// Makes every read and write fail, so that the library closes the socket without waiting.
void socket_cut(struct lws *socket);
