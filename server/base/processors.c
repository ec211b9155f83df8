#include "server/base/processors.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { LINE_SIZE = 64 }; // holds two numbers

// The line is empty if the file cannot be read.
static void read_line(const char *folder, const char *name, char line[LINE_SIZE])
{
    char path[PATH_MAX + LINE_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, LINE_SIZE, file))
        *line = 0;
    if (file)
        (void)fclose(file);
}

// A group may use `quota` microseconds of processor time in each `period`. Cgroups v2 has both in cpu.max, with "max"
// for no quota; v1 has a file for each, with -1 for no quota.
static double quota_of_group(const char *folder, bool v2)
{
    char line[LINE_SIZE], *rest = NULL;
    read_line(folder, v2 ? "cpu.max" : "cpu.cfs_quota_us", line);
    double quota = strtod(line, &rest);
    if (!v2)
        read_line(folder, "cpu.cfs_period_us", line);
    double period = strtod(v2 ? rest : line, NULL);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

// The walk ends at the mount itself, which is where a container without a cgroup namespace sees its own group.
static double quota_of_ancestry(const char *mount, char *group, bool v2)
{
    double quota = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *end = 0;
        (void)snprintf(folder, sizeof folder, "%s%s%s", mount, v2 ? "" : "/cpu", group);
        quota = fmin(quota, quota_of_group(folder, v2));
    }
    return quota;
}

// Each line is "ID:CONTROLLERS:GROUP", with no controllers for v2. See cgroups(7).
double cgroup_cpu_quota(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "r");
    if (!file)
        return INFINITY;
    double quota = INFINITY;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL, *rest = NULL;
        if (!group)
            continue;
        *group++ = 0;
        if (!*controllers)
            quota = fmin(quota, quota_of_ancestry(mount, group, true));
        for (char *name = strtok_r(controllers, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
            if (strcmp(name, "cpu") == 0)
                quota = fmin(quota, quota_of_ancestry(mount, group, false));
        }
    }
    (void)fclose(file);
    return quota;
}

// Debian 12's libuv counts only the affinity mask.
unsigned processor_count(void)
{
    return (unsigned)fmin(uv_available_parallelism(), ceil(cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup")));
}
