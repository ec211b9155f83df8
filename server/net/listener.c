#define _GNU_SOURCE // accept4, TCP_NOTSENT_LOWAT
#include "server/net/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// In bytes. By default the kernel would queue minutes of frames for a viewer that has stopped reading.
enum { MAX_UNSENT_IN_KERNEL = 16384 };

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

static void read_bound_address(Listener *listener)
{
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } bound = {0};
    socklen_t size = sizeof bound;
    getsockname(listener->socket, &bound.any, &size);
    bool ipv4 = bound.any.sa_family == AF_INET;
    listener->port = ntohs(ipv4 ? bound.ipv4.sin_port : bound.ipv6.sin6_port);
    listener->loopback =
        ipv4 ? ntohl(bound.ipv4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET : IN6_IS_ADDR_LOOPBACK(&bound.ipv6.sin6_addr);
    listener->everywhere =
        ipv4 ? bound.ipv4.sin_addr.s_addr == INADDR_ANY : IN6_IS_ADDR_UNSPECIFIED(&bound.ipv6.sin6_addr);
}

// Returns the socket, or the negative of an `errno`.
static int listen_at(const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -errno;
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    // Accepted sockets inherit these.
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT_IN_KERNEL);
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 && listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    return -cause;
}

bool listener_open(Listener *listener, const char *host, unsigned port, carom_error *error)
{
    char service[16];
    (void)snprintf(service, sizeof service, "%u", port);
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return fail(error, CAROM_ERROR_INVALID, "", "cannot listen on \"%s\": %s", host, gai_strerror(failure));

    // Of a name's addresses the IPv4 one is preferred, since every client can reach it.
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    int descriptor = listen_at(chosen);
    freeaddrinfo(found);
    if (descriptor == -EADDRINUSE)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "port %u of %s is already in use; choose another with --port",
                    port, host);
    if (descriptor < 0)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "cannot listen on port %u of %s: %s", port, host,
                    strerror(-descriptor));
    listener->socket = descriptor;
    read_bound_address(listener);
    return true;
}

int listener_accept(const Listener *listener, struct sockaddr_storage *peer)
{
    socklen_t size = sizeof *peer;
    return accept4(listener->socket, (struct sockaddr *)peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

size_t reserve_open_files(size_t wanted)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < wanted) {
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
        getrlimit(RLIMIT_NOFILE, &limit);
    }
    return limit.rlim_cur < wanted ? limit.rlim_cur : wanted;
}
