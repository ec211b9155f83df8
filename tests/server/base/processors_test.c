#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/processors.h"

typedef struct {
    const char *path, *text; // a folder has no text
} File;

// Lays the files out in a new folder, as /sys/fs/cgroup has them. The first stands for /proc/self/cgroup.
static double quota_of(const File *files)
{
    char folder[] = "/tmp/carom-cgroup-XXXXXX";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    const File *file = files;
    for (; file->path; file++) {
        FILE *stream = file->text ? fopen(file->path, "w") : NULL;
        cr_assert(stream ? fputs(file->text, stream) >= 0 && fclose(stream) == 0 : mkdir(file->path, 0700) == 0);
    }
    double quota = cgroup_cpu_quota(files->path, folder);
    while (file > files)
        cr_assert_eq(remove((--file)->path), 0);
    cr_assert_eq(rmdir(folder), 0);
    return quota;
}

#define QUOTA(membership, ...) quota_of((const File[]){{"self", membership}, __VA_ARGS__, {0}})

Test(processors, a_v2_container_sees_its_quota_at_the_mount)
{
    cr_assert_eq(QUOTA("0::/\n", {"cpu.max", "150000 100000\n"}), 1.5);
    cr_assert(isinf(QUOTA("0::/\n", {"cpu.max", "max 100000\n"})));
}

Test(processors, the_tightest_ancestor_counts)
{
    cr_assert_eq(QUOTA("0::/pod/box\n", {"pod", NULL}, {"pod/box", NULL}, {"cpu.max", "800000 100000\n"},
                       {"pod/cpu.max", "100000 50000\n"}, {"pod/box/cpu.max", "400000 100000\n"}),
                 2);
}

Test(processors, a_v1_container_is_mounted_at_its_own_group)
{
    const char *membership = "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n";
    cr_assert_eq(
        QUOTA(membership, {"cpu", NULL}, {"cpu/cpu.cfs_quota_us", "300000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}),
        3);
    cr_assert(isinf(
        QUOTA(membership, {"cpu", NULL}, {"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"})));
}

Test(processors, missing_or_odd_files_mean_no_quota)
{
    cr_assert(isinf(cgroup_cpu_quota("/nonexistent", "/nonexistent")));
    cr_assert(isinf(QUOTA("\n:\n::\n0::x\n", {"cpu.max", "5 0"})));
}
