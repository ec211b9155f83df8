// The poses of `carom collide`: one JSON map a line, or one list of them all.
#pragma once

#include "protocol/base/list.h"
#include "protocol/base/problem.h"

typedef struct {
    carom_pose from, to; // only the first unless it is a sweep
    bool sweep;
} pose_line;

typedef LIST(pose_line) pose_list;

// "-" is standard input. The caller frees the list, also on failure.
bool pose_file_read(const char *path, pose_list *poses, problem *why);
