// The load generator, and the bare sender that the server is measured against.
#pragma once

enum { TICK_RATE = 60 };

// With a radius, each viewer has a view that follows one of `count` bodies with ids from `first` on.
typedef struct {
    unsigned radius, first, count;
} following;

// Opens all the viewers at once, spread over the worlds w0, w1…. Prints a JSON line when the measurement starts, and
// one with the figures after that many seconds.
int watch(unsigned port, unsigned worlds, unsigned viewers, unsigned seconds, following views);

// Prints its port, then sends every connection a frame of that size each tick, with nothing but `send`, until killed.
int send_bare(unsigned frame_size);
