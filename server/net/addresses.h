// What each client address is using.
#pragma once

#include <sys/socket.h>

#include "protocol/base/list.h"
#include "server/host/limits.h"

// An IPv4 address, or the /64 network of an IPv6 one, since one household has a whole such network.
typedef uint64_t address;

address address_of_socket(const struct sockaddr_storage *peer);

// Returns false if the text is no IP address.
bool address_parse(const char *text, address *parsed);

typedef struct {
    char text[32];
} address_text;

// Such as "192.0.2.1" or "2001:db8:0:1::/64".
address_text address_name(address key);

typedef struct {
    address key;
    size_t sockets, streams;
    allowance requests;
} address_use;

// A zeroed one is empty.
typedef struct {
    LIST(address_use) uses; // by key
    size_t sweep_at;        // the count at which those that use nothing are dropped
} address_book;

// Adds the address if it is new. The pointer lasts until the next call.
address_use *address_book_find(address_book *book, address key);
