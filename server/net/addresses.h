// What each client address is using.
#pragma once

#include <sys/socket.h>

#include "protocol/base/buffer.h"

// An IPv4 address, or the /64 network of an IPv6 address, since a household is given a whole /64.
typedef uint64_t Address;

Address address_of_socket(const struct sockaddr_storage *peer);

// Returns false if the text is no IP address.
bool address_parse(const char *text, Address *address);

typedef struct {
    char text[32];
} AddressText;

// Such as "192.0.2.1" or "2001:db8:0:1::/64".
AddressText address_name(Address address);

typedef struct {
    Address address;
    size_t sockets, streams;
} AddressUse;

// A zeroed one is empty.
typedef struct {
    ARRAY(AddressUse) uses; // sorted by address
    size_t sweep_at;        // the count at which the addresses that use nothing are next dropped
} AddressBook;

// Adds the address if it is new. The pointer lasts until the next call.
AddressUse *address_book_find(AddressBook *book, Address address);
