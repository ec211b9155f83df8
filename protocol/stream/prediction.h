// The prediction layer of the packed stream: from poses and points to coded corrections. The encoder predicts from
// what the decoder knows, never from the actual state, so errors do not add up. See docs/packed-stream.md.
#pragma once

#include "protocol/stream/range_encoder.h"

enum { POINT_AXES = 3, POSE_AXES = 6 };

// An axis counts in whole units: this many to the metre at a fineness of 0, or to 1 m/s or 1 rad/s.
enum { UNITS_PER_METRE = 32768, UNITS_PER_VELOCITY = 4096 };

typedef struct {
    int64_t value; // in units
    int64_t speed; // in units a frame
    int8_t last;   // the last correction that was not 0
    uint8_t calm;  // the frames since then
} TrackAxis;

// Gives three new axes the values of three others. A neighbour is a cheaper first prediction than the origin.
void start_from(TrackAxis *axes, const TrackAxis *others);

void encode_pose(RangeEncoder *out, TrackAxis axes[POSE_AXES], bool is_new, carom_pose pose, double units);
void encode_point(RangeEncoder *out, TrackAxis axes[POINT_AXES], bool is_new, carom_vector point, double units);
