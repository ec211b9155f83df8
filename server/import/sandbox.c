#include "server/import/sandbox.h"

#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/array.h"
#include "base/error.h"

static const int allowed_calls[] = {
    SCMP_SYS(brk),       SCMP_SYS(mmap),        SCMP_SYS(mremap),       SCMP_SYS(munmap),
    SCMP_SYS(madvise),   SCMP_SYS(exit_group),  SCMP_SYS(rt_sigreturn), SCMP_SYS(futex),
    SCMP_SYS(getrandom), SCMP_SYS(sigaltstack), // the last for AddressSanitizer
};

// If the machine or the container runs out of memory, the kernel is to end this process rather than the server.
static void volunteer_for_oom_killer(void)
{
    FILE *score = fopen("/proc/self/oom_score_adj", "w");
    if (score) {
        (void)fputs("1000", score);
        (void)fclose(score);
    }
}

// Lowers a limit, and leaves one that is already lower.
static int lower_limit(int resource, rlim_t soft, rlim_t hard)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return errno;
    limit.rlim_cur = soft < limit.rlim_cur ? soft : limit.rlim_cur;
    limit.rlim_max = hard < limit.rlim_max ? hard : limit.rlim_max;
    return setrlimit(resource, &limit) == 0 ? 0 : errno;
}

// Each of these two returns 0 or an errno.
static int limit_resources(size_t memory, unsigned seconds)
{
#ifdef CAROM_SANITIZED
    memory = RLIM_INFINITY; // a sanitizer reserves terabytes of addresses
#endif
    int failure = lower_limit(RLIMIT_AS, memory, memory);
    failure = failure ? failure : lower_limit(RLIMIT_CORE, 0, 0);
    return failure ? failure : lower_limit(RLIMIT_CPU, seconds, seconds + 1); // the hard limit sends SIGKILL
}

static int filter_system_calls(int socket)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    if (!filter)
        return ENOMEM;
    int result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(sendto), 1, SCMP_A0(SCMP_CMP_EQ, socket));
    for (size_t i = 0; result == 0 && i < count_of(allowed_calls); i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed_calls[i], 0);
    result = result ? result : seccomp_load(filter);
    seccomp_release(filter);
    return -result;
}

bool sandbox_enter(int socket, size_t memory, unsigned seconds, carom_error *error)
{
    volunteer_for_oom_killer();
    int failure = limit_resources(memory, seconds);
    failure = failure ? failure : filter_system_calls(socket);
    return !failure || fail(error, CAROM_ERROR_UNAVAILABLE, "", "this server cannot confine a reader of files: %s",
                            strerror(failure));
}
