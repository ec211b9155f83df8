// The prediction layer of the packed stream: from poses and points to coded corrections. The encoder predicts from
// what the decoder knows, never from the truth, so errors do not add up. See docs/packed-stream.md.
#pragma once

#include "protocol/stream/range_encoder.h"

enum { POINT_AXES = 3, POSE_AXES = 6 };

// The units of a point's axes, in one of what it measures.
enum { UNITS_A_METRE = 32768, UNITS_A_SPEED = 4096 };

typedef struct {
    int64_t value, speed;
    int8_t last;  // correction other than 0
    uint8_t calm; // frames since then
} TrackAxis;

// Starts three new axes where three others are.
void start_from(TrackAxis *axes, const TrackAxis *others);

void encode_pose(RangeEncoder *out, TrackAxis axes[POSE_AXES], bool is_new, carom_pose pose);
void encode_point(RangeEncoder *out, TrackAxis axes[POINT_AXES], bool is_new, carom_vector point, double units);
