#include "server/net/hangups.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { EVENTS_AT_ONCE = 64 };

void socket_cut(struct lws *socket)
{
    shutdown(lws_get_socket_fd(socket), SHUT_RDWR);
}

static void on_hangups(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    const HangupWatch *watch = handle->data;
    struct epoll_event hangups[EVENTS_AT_ONCE];
    int count = epoll_wait(watch->poller, hangups, EVENTS_AT_ONCE, 0);
    for (int i = 0; i < count; i++) {
        struct lws *socket = hangups[i].data.ptr;
        epoll_ctl(watch->poller, EPOLL_CTL_DEL, lws_get_socket_fd(socket), NULL);
        if (lws_partial_buffered(socket))
            socket_cut(socket);
    }
}

// libuv takes only one watcher for a socket, and the library has that. So these sockets have a poller of their own.
bool hangups_open(HangupWatch *watch, uv_loop_t *loop)
{
    if ((watch->poller = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return false;
    uv_poll_init(loop, &watch->events, watch->poller);
    watch->events.data = watch;
    uv_poll_start(&watch->events, UV_READABLE, on_hangups);
    return true;
}

void hangups_close(HangupWatch *watch)
{
    if (watch->poller < 0)
        return;
    uv_close((uv_handle_t *)&watch->events, NULL);
    close(watch->poller);
    watch->poller = -1;
}

// To add a socket twice does nothing, and one that closes leaves the poller by itself.
void hangups_expect(const HangupWatch *watch, struct lws *socket)
{
    epoll_ctl(watch->poller, EPOLL_CTL_ADD, lws_get_socket_fd(socket), &(struct epoll_event){EPOLLRDHUP, {socket}});
}
