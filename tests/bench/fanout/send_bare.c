#include <stdio.h>
#include <time.h>

#include "bench/fanout/fanout.h"
#include "protocol/stream/frame.h"
#include "server/net/listener.h"
#include "server/replication/packet.h"

typedef ARRAY(int) socket_list;

static void accept_all(const Listener *listener, socket_list *sockets)
{
    static const char accepted[] = "HTTP/1.1 101 Switching Protocols\r\n\r\n";
    struct sockaddr_storage peer;
    for (int socket; (socket = listener_accept(listener, &peer)) >= 0;) {
        send(socket, accepted, sizeof accepted - 1, MSG_NOSIGNAL);
        array_push(sockets, socket);
    }
}

int send_bare(unsigned frame_size)
{
    Listener listener;
    carom_error error;
    if (!listener_open(&listener, "127.0.0.1", 0, &error))
        return 1;
    printf("%u\n", listener.port);
    (void)fflush(stdout);

    socket_list sockets = {0};
    Buffer data = {heap_new(uint8_t, frame_size), frame_size, frame_size};
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (uint64_t tick = 0;; tick++) {
        accept_all(&listener, &sockets);
        Writer out = {.format = ENCODING_MESSAGEPACK};
        Packet *packet = NULL;
        frame_write_packed(&out, tick, false, &data);
        packet_add(&packet, &out);
        array_each (const int, socket, &sockets)
            send(*socket, packet->bytes.items, packet->bytes.count, MSG_NOSIGNAL);
        packet_release(packet);

        due.tv_nsec += 1000000000 / TICK_RATE;
        due.tv_sec += due.tv_nsec / 1000000000;
        due.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
}
