#include <arpa/inet.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "bench/fanout/fanout.h"
#include "protocol/encoding/writer.h"
#include "server/base/clock.h"

enum { READ_SIZE = 1 << 16, FINAL_TEXT = 0x81, FINAL_BINARY = 0x82, PING = 0x89, PONG = 0x8a, MASKED = 0x80 };

static const double MOST_JOIN_SECONDS = 30, SETTLE_SECONDS = 3;

typedef struct {
    int socket;
    unsigned world, followed;
    bool upgraded, joined;
    Buffer input;
    size_t frames;
} viewer;

// When a frame came, less its tick's time: the same for all of a world's frames, but for their delay.
typedef struct {
    unsigned world;
    double offset;
} arrival;

typedef struct {
    int poller;
    viewer *viewers;
    size_t count, joined;
    unsigned radius;
    size_t bytes, received; // of frames, and in all
    ARRAY(arrival) arrivals;
} crowd;

static _Noreturn void give_up(const char *what)
{
    perror(what);
    exit(1);
}

static void connect_viewer(const crowd *all, viewer *one, unsigned port)
{
    const struct sockaddr_in server = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    one->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(one->socket, (const struct sockaddr *)&server, sizeof server) != 0)
        give_up("connect");
    char view[32] = "";
    if (all->radius)
        (void)snprintf(view, sizeof view, "&role=view&radius=%u", all->radius);
    dprintf(one->socket,
            "GET /worlds/w%u/stream?format=packed%s HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
            one->world, view);
    epoll_ctl(all->poller, EPOLL_CTL_ADD, one->socket, &(struct epoll_event){EPOLLIN, {.ptr = one}});
}

static void follow(const crowd *all, const viewer *one)
{
    enum { HEAD = 6 }; // with a mask of zeros
    char message[HEAD + 64] = {(char)FINAL_TEXT};
    int length = snprintf(message + HEAD, sizeof message - HEAD, "{\"op\": \"view\", \"follow\": %u, \"radius\": %u}",
                          one->followed, all->radius);
    message[1] = (char)(MASKED | length);
    send(one->socket, message, HEAD + (size_t)length, MSG_NOSIGNAL);
}

static void take_message(crowd *all, viewer *one, const uint8_t *bytes, size_t size)
{
    Arena arena = {0};
    carom_error error;
    const Value *message = value_parse(&arena, bytes, size, ENCODING_MESSAGEPACK, &error);
    if (value_get(message, "key")) {
        if (!one->joined && all->radius)
            follow(all, one);
        all->joined += !one->joined;
        one->joined = true;
        one->frames++;
        all->bytes += size;
        double offset = clock_now() - value_number(value_get(message, "tick")) / TICK_RATE;
        array_push(&all->arrivals, (arrival){one->world, offset});
    }
    arena_free(&arena);
}

// Returns the bytes that it used, or 0 if it needs more. Messages in fragments, such as a hello, are passed over.
static size_t take(crowd *all, viewer *one, const uint8_t *bytes, size_t size)
{
    if (!one->upgraded) {
        one->upgraded = size >= 4 && memcmp(bytes, "\r\n\r\n", 4) == 0;
        return one->upgraded ? 4 : size >= 4;
    }
    size_t head = size >= 2 && bytes[1] == 126 ? 4 : 2;
    if (size < head)
        return 0;
    size_t length = head == 4 ? (size_t)(bytes[2] << 8 | bytes[3]) : bytes[1];
    if (size < head + length)
        return 0;
    if (bytes[0] == PING) {
        uint8_t pong[6 + 125] = {PONG, (uint8_t)(MASKED | length)};
        memcpy(pong + 6, bytes + head, length);
        send(one->socket, pong, 6 + length, MSG_NOSIGNAL);
    }
    if (bytes[0] == FINAL_BINARY)
        take_message(all, one, bytes + head, length);
    return head + length;
}

static void receive(crowd *all, viewer *one)
{
    Buffer *input = &one->input;
    array_reserve(input, input->count + READ_SIZE);
    ssize_t size = recv(one->socket, input->items + input->count, READ_SIZE, 0);
    if (size <= 0)
        give_up("the server closed a stream");
    input->count += (size_t)size;
    all->received += (size_t)size;
    size_t used = 0;
    for (size_t more; (more = take(all, one, input->items + used, input->count - used));)
        used += more;
    array_erase(input, 0, used);
}

static void read_until(crowd *all, double end, bool only_until_joined)
{
    while (clock_now() < end && !(only_until_joined && all->joined == all->count)) {
        struct epoll_event ready[256];
        int count = epoll_wait(all->poller, ready, count_of(ready), 1);
        for (int i = 0; i < count; i++)
            receive(all, ready[i].data.ptr);
    }
}

static int compare_arrivals(const void *left, const void *right)
{
    double a = ((const arrival *)left)->offset, b = ((const arrival *)right)->offset;
    return (a > b) - (a < b);
}

// A frame's latency is counted from when it would have come, had it been as quick as its world's quickest.
static void print_figures(crowd *all, unsigned worlds, unsigned seconds)
{
    arrival *arrivals = all->arrivals.items;
    size_t frames = all->arrivals.count, fewest = frames;
    double *quickest = heap_new(double, worlds);
    for (size_t i = 0; i < worlds; i++)
        quickest[i] = INFINITY;
    for (size_t i = 0; i < frames; i++)
        quickest[arrivals[i].world] = fmin(quickest[arrivals[i].world], arrivals[i].offset);
    for (size_t i = 0; i < frames; i++)
        arrivals[i].offset -= quickest[arrivals[i].world];
    qsort(arrivals, frames, sizeof *arrivals, compare_arrivals);
    for (size_t i = 0; i < all->count; i++)
        fewest = all->viewers[i].frames < fewest ? all->viewers[i].frames : fewest;
    printf("{\"frames\": %zu, \"leastShare\": %g, \"frameSize\": %g, \"byteRate\": %g, "
           "\"latency\": [%g, %g, %g]}\n",
           frames, (double)fewest / (seconds * TICK_RATE), (double)all->bytes / (double)frames,
           (double)all->received / (double)(seconds * all->count), arrivals[frames / 2].offset,
           arrivals[frames * 99 / 100].offset, arrivals[frames - 1].offset);
    free(quickest);
}

int watch(unsigned port, unsigned worlds, unsigned viewers, unsigned seconds, following views)
{
    crowd all = {
        .radius = views.radius, .poller = epoll_create1(0), .viewers = heap_new(viewer, viewers), .count = viewers};
    double start = clock_now();
    for (unsigned i = 0; i < viewers; i++) {
        all.viewers[i].world = i % worlds;
        all.viewers[i].followed = views.first + i * views.count / viewers;
        connect_viewer(&all, &all.viewers[i], port);
    }
    read_until(&all, start + MOST_JOIN_SECONDS, true);
    if (all.joined < viewers)
        give_up("some viewers got no frame");
    double join_seconds = clock_now() - start;
    read_until(&all, clock_now() + SETTLE_SECONDS, false);

    all.arrivals.count = all.bytes = all.received = 0;
    for (unsigned i = 0; i < viewers; i++)
        all.viewers[i].frames = 0;
    printf("{\"joinSeconds\": %g}\n", join_seconds);
    (void)fflush(stdout);
    read_until(&all, clock_now() + seconds, false);
    if (all.arrivals.count == 0)
        give_up("no frames came");
    print_figures(&all, worlds, seconds);

    for (unsigned i = 0; i < viewers; i++)
        array_free(&all.viewers[i].input);
    array_free(&all.arrivals);
    free(all.viewers);
    return 0;
}
