// How many processors the process can keep busy.
#pragma once

// Those that it may run on, or fewer under a container's CPU quota. At least 1.
unsigned processor_count(void);

// The tightest CPU quota of the process's control group and its ancestors, in processors; infinite if there is none.
// `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
double cgroup_cpu_quota(const char *membership, const char *mount);
