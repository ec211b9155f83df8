#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/import/sandbox.h"

enum { MEMORY = 1 << 30 };

// Returns the wait status of a child that enters the sandbox, and exits with 0 if `probe` returns true.
static int run_confined(bool (*probe)(const int sockets[2]))
{
    int sockets[2], status;
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(sandbox_enter(sockets[0], MEMORY, 1, NULL) && probe(sockets) ? 0 : 1);
    cr_assert_eq(waitpid(child, &status, 0), child);
    close(sockets[0]);
    close(sockets[1]);
    return status;
}

static bool is_denied(long result)
{
    return result < 0 && errno == EPERM;
}

static bool reaches_only_its_socket(const int sockets[2])
{
    return send(sockets[0], "a", 1, 0) == 1 && is_denied(send(sockets[1], "a", 1, 0)) &&
           is_denied(open(TESTS_FOLDER "/CMakeLists.txt", O_RDONLY)) && is_denied(socket(AF_UNIX, SOCK_STREAM, 0)) &&
           is_denied(write(STDERR_FILENO, "", 0));
}

Test(sandbox, a_confined_process_opens_no_file_or_socket)
{
    cr_assert_eq(run_confined(reaches_only_its_socket), 0);
}

static bool never_ends(const int sockets[2])
{
    for (volatile int spinning = 1; spinning;)
        continue;
    return sockets != NULL;
}

Test(sandbox, a_confined_process_ends_at_its_limit_on_processor_time)
{
    int status = run_confined(never_ends);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU);
}

#ifndef CAROM_SANITIZED
static bool gets_only_its_memory(const int sockets[2])
{
    (void)sockets;
    static void *volatile small, *volatile large;
    small = malloc(MEMORY / 8);
    large = malloc(MEMORY);
    return small && !large;
}

Test(sandbox, a_confined_process_cannot_allocate_past_its_limit)
{
    cr_assert_eq(run_confined(gets_only_its_memory), 0);
}
#endif
