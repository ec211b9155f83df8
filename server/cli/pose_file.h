// The poses of `carom collide`: one JSON map a line, or one list of them all.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/messages/error.h"

typedef struct {
    carom_pose from, to; // `to` is used only by a sweep
    bool sweep;
} PoseLine;

typedef ARRAY(PoseLine) PoseList;

// "-" is standard input. The caller frees the list, also on failure.
bool pose_file_read(const char *path, PoseList *poses, carom_error *error);
