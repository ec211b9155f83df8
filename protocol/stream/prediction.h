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
} track_axis;

// Starts three new axes where three others are.
void start_from(track_axis *axes, const track_axis *others);

void encode_pose(range_encoder *out, track_axis axes[POSE_AXES], bool is_new, carom_pose pose);
void encode_point(range_encoder *out, track_axis axes[POINT_AXES], bool is_new, carom_vector point, double units);
