#include "server/net/transport.h"

#include <assert.h>
#include <errno.h>
#include <openssl/err.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,   // bytes; more than a TLS record, so OpenSSL never holds input that the poll cannot see
    MAX_UNSENT = 128 << 10, // bytes at which reading stops, since input such as pings can cause more output
};

static void on_poll(uv_poll_t *poll, int status, int events);
static void on_idle(uv_idle_t *idle);

// Brings the poll and the idle handle in line with the transport's state.
static void schedule(Transport *transport)
{
    if (transport->state == TRANSPORT_CLOSED)
        return;
    bool wants_input = !transport->peer_ended && !transport->unread.count && transport->unsent.count < MAX_UNSENT;
    int input_events = wants_input ? UV_READABLE : transport->peer_hung_up ? 0 : UV_DISCONNECT;
    int events = transport->broken ? 0 : input_events | (transport->unsent.count ? UV_WRITABLE : 0);
    if (events != transport->polled_events)
        uv_poll_start(&transport->poll, events, on_poll);
    transport->polled_events = events;

    if (transport->broken || (transport->unread.count && !transport->paused) ||
        (transport->awaiting_drain && !transport->unsent.count))
        uv_idle_start(&transport->idle, on_idle);
    else
        uv_idle_stop(&transport->idle);
}

// Returns how many bytes the kernel took.
static size_t send_some(Transport *transport, const uint8_t *bytes, size_t size)
{
    ssize_t sent = send(transport->socket, bytes, size, MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN)
        transport->broken = true;
    return sent > 0 ? (size_t)sent : 0;
}

static void send_or_keep(Transport *transport, const uint8_t *bytes, size_t size)
{
    size_t sent = transport->unsent.count || transport->broken ? 0 : send_some(transport, bytes, size);
    if (sent < size && !transport->broken)
        buffer_append(&transport->unsent, bytes + sent, size - sent);
}

static int write_records(BIO *sink, const char *bytes, int size)
{
    send_or_keep(BIO_get_data(sink), (const uint8_t *)bytes, (size_t)size);
    return size;
}

static long control_sink(BIO *sink, int command, long number, void *pointer)
{
    (void)sink, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

// OpenSSL writes its records to a sink that never blocks, so no TLS call has to be repeated.
static SSL *start_tls(Transport *transport, SSL_CTX *context)
{
    static BIO_METHOD *method;
    if (!method && (method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "transport"))) {
        BIO_meth_set_write(method, write_records);
        BIO_meth_set_ctrl(method, control_sink);
    }
    SSL *tls = SSL_new(context);
    BIO *source = BIO_new_socket(transport->socket, BIO_NOCLOSE), *sink = method ? BIO_new(method) : NULL;
    if (!tls || !source || !sink)
        heap_exhausted();
    BIO_set_data(sink, transport);
    SSL_set_bio(tls, source, sink);
    SSL_set_accept_state(tls);
    return tls;
}

void transport_open(Transport *transport, uv_loop_t *loop, int socket, SSL_CTX *tls, const TransportHandlers *handlers,
                    void *context)
{
    *transport = (Transport){.socket = socket, .handlers = handlers, .context = context, .open_handles = 3};
    if (uv_poll_init_socket(loop, &transport->poll, socket) != 0)
        heap_exhausted();
    uv_idle_init(loop, &transport->idle);
    uv_timer_init(loop, &transport->timer);
    transport->poll.data = transport->idle.data = transport->timer.data = transport;
    if (tls)
        transport->tls = start_tls(transport, tls);
    schedule(transport);
}

bool transport_write(Transport *transport, const void *bytes, size_t size)
{
    assert(size > 0 && size <= INT32_MAX);
    if (transport->state != TRANSPORT_OPEN)
        return false;
    if (!transport->tls)
        send_or_keep(transport, bytes, size);
    else if (SSL_write(transport->tls, bytes, (int)size) <= 0)
        transport->broken = true;
    if (!transport->unsent.count && !transport->broken)
        return true;
    transport_await_drain(transport);
    return false;
}

void transport_await_drain(Transport *transport)
{
    transport->awaiting_drain = transport->state == TRANSPORT_OPEN;
    schedule(transport);
}

void transport_set_paused(Transport *transport, bool paused)
{
    transport->paused = paused;
    schedule(transport);
}

// Returns how many bytes were taken. A transport that is no longer open discards its input.
static size_t deliver(Transport *transport, const uint8_t *bytes, size_t size)
{
    size_t taken = 0;
    while (taken < size && transport->state == TRANSPORT_OPEN && !transport->paused)
        taken += transport->handlers->receive(transport->context, bytes + taken, size - taken);
    assert(taken <= size);
    return transport->state == TRANSPORT_OPEN ? taken : size;
}

static void drop_front(Buffer *buffer, size_t size)
{
    if (size == buffer->count)
        array_free(buffer);
    else
        array_erase(buffer, 0, size);
}

// Returns the size of what it read, 0 at the end of the input, or -1 if there is nothing for now.
static ssize_t read_some(Transport *transport, uint8_t bytes[READ_SIZE])
{
    if (!transport->tls || transport->state != TRANSPORT_OPEN) {
        ssize_t size = recv(transport->socket, bytes, READ_SIZE, 0);
        transport->broken |= size < 0 && errno != EAGAIN;
        return size;
    }
    ERR_clear_error();
    int size = SSL_read(transport->tls, bytes, READ_SIZE), outcome = SSL_get_error(transport->tls, size);
    transport->broken |= outcome == SSL_ERROR_SSL || outcome == SSL_ERROR_SYSCALL;
    return size > 0 ? size : outcome == SSL_ERROR_ZERO_RETURN ? 0 : -1;
}

static void note_hangup(Transport *transport)
{
    transport->peer_hung_up = true;
    if (transport->state == TRANSPORT_OPEN)
        transport->handlers->hung_up(transport->context);
}

// Returns whether any bytes came.
static bool receive(Transport *transport)
{
    assert(!transport->unread.count);
    uint8_t bytes[READ_SIZE];
    ssize_t size = read_some(transport, bytes);
    if (size > 0) {
        size_t taken = deliver(transport, bytes, (size_t)size);
        if (taken < (size_t)size)
            buffer_append(&transport->unread, bytes + taken, (size_t)size - taken);
    } else if (size == 0 && !transport->peer_ended) {
        transport->peer_ended = true;
        note_hangup(transport);
    }
    return size > 0;
}

static void advance_finish(Transport *transport)
{
    if (transport->state == TRANSPORT_FINISHING && !transport->unsent.count) {
        shutdown(transport->socket, SHUT_WR);
        transport->state = TRANSPORT_LINGERING;
    }
    if (transport->state == TRANSPORT_LINGERING && transport->peer_ended)
        transport_close(transport);
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    Transport *transport = poll->data;
    transport->broken |= status < 0;
    if (events & UV_WRITABLE && transport->unsent.count)
        drop_front(&transport->unsent, send_some(transport, transport->unsent.items, transport->unsent.count));
    if (events & UV_READABLE)
        receive(transport);
    else if (events & UV_DISCONNECT)
        note_hangup(transport);
    advance_finish(transport);
    schedule(transport);
}

static void on_idle(uv_idle_t *idle)
{
    Transport *transport = idle->data;
    if (transport->unread.count && !transport->paused) {
        drop_front(&transport->unread, deliver(transport, transport->unread.items, transport->unread.count));
    } else if (transport->broken) {
        if (transport->unread.count || !receive(transport))
            transport_close(transport);
    }
    if (transport->awaiting_drain && !transport->unsent.count && !transport->broken) {
        transport->awaiting_drain = false;
        transport->handlers->drained(transport->context);
    }
    schedule(transport);
}

static void on_timer(uv_timer_t *timer)
{
    Transport *transport = timer->data;
    if (transport->state == TRANSPORT_OPEN)
        transport->handlers->expired(transport->context);
    else
        transport_close(transport);
}

void transport_set_timeout(Transport *transport, double seconds)
{
    if (transport->state != TRANSPORT_OPEN)
        return;
    if (seconds > 0)
        uv_timer_start(&transport->timer, on_timer, (uint64_t)(1000 * seconds), 0);
    else
        uv_timer_stop(&transport->timer);
}

void transport_finish(Transport *transport, double seconds)
{
    assert(seconds > 0);
    if (transport->state != TRANSPORT_OPEN)
        return;
    transport_set_timeout(transport, seconds);
    if (transport->tls && !transport->broken && SSL_is_init_finished(transport->tls))
        SSL_shutdown(transport->tls);
    transport->state = TRANSPORT_FINISHING;
    transport->paused = transport->awaiting_drain = false;
    advance_finish(transport);
    schedule(transport);
}

static void on_handle_closed(uv_handle_t *handle)
{
    Transport *transport = handle->data;
    assert(transport->open_handles > 0);
    if (--transport->open_handles)
        return;
    SSL_free(transport->tls);
    close(transport->socket);
    array_free(&transport->unsent);
    array_free(&transport->unread);
    transport->handlers->closed(transport->context);
}

void transport_close(Transport *transport)
{
    if (transport->state == TRANSPORT_CLOSED)
        return;
    transport->state = TRANSPORT_CLOSED;
    transport->awaiting_drain = false;
    uv_close((uv_handle_t *)&transport->poll, on_handle_closed);
    uv_close((uv_handle_t *)&transport->idle, on_handle_closed);
    uv_close((uv_handle_t *)&transport->timer, on_handle_closed);
}
