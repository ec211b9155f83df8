#include "server/net/addresses.h"

#include <arpa/inet.h>
#include <stdio.h>

enum { MIN_SWEEP_SIZE = 64 }; // so that a nearly empty book is not swept at every look-up

// An IPv4 address is kept under these bits, with which no unicast IPv6 network begins.
static const Address IPV4_PREFIX = 0xffffffff00000000;

static Address from_bytes(const uint8_t *bytes, size_t count)
{
    Address address = 0;
    for (size_t i = 0; i < count; i++)
        address = address << 8 | bytes[i];
    return address;
}

static Address from_ipv4(const struct in_addr *ip)
{
    return IPV4_PREFIX | ntohl(ip->s_addr);
}

static Address from_ipv6(const struct in6_addr *ip)
{
    return IN6_IS_ADDR_V4MAPPED(ip) ? IPV4_PREFIX | from_bytes(ip->s6_addr + 12, 4) : from_bytes(ip->s6_addr, 8);
}

Address address_of_socket(const struct sockaddr_storage *peer)
{
    if (peer->ss_family == AF_INET)
        return from_ipv4(&((const struct sockaddr_in *)peer)->sin_addr);
    return from_ipv6(&((const struct sockaddr_in6 *)peer)->sin6_addr);
}

bool address_parse(const char *text, Address *address)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;
    if (inet_pton(AF_INET, text, &ipv4) == 1)
        *address = from_ipv4(&ipv4);
    else if (inet_pton(AF_INET6, text, &ipv6) == 1)
        *address = from_ipv6(&ipv6);
    else
        return false;
    return true;
}

AddressText address_name(Address address)
{
    AddressText name;
    if ((address & IPV4_PREFIX) == IPV4_PREFIX)
        inet_ntop(AF_INET, &(struct in_addr){htonl((uint32_t)address)}, name.text, sizeof name.text);
    else
        (void)snprintf(name.text, sizeof name.text, "%x:%x:%x:%x::/64", (uint16_t)(address >> 48),
                       (uint16_t)(address >> 32), (uint16_t)(address >> 16), (uint16_t)address);
    return name;
}

// Sweeping only when the book has doubled costs a constant time for each address that is added.
static void sweep(AddressBook *book)
{
    size_t kept = 0;
    array_each (const AddressUse, use, &book->uses) {
        if (use->sockets || use->streams)
            book->uses.items[kept++] = *use;
    }
    book->uses.count = kept;
    book->sweep_at = 2 * kept + MIN_SWEEP_SIZE;
}

AddressUse *address_book_find(AddressBook *book, Address address)
{
    if (book->uses.count >= book->sweep_at)
        sweep(book);
    size_t low = 0, high = book->uses.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (book->uses.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == book->uses.count || book->uses.items[low].address != address)
        array_insert(&book->uses, low, (AddressUse){.address = address});
    return &book->uses.items[low];
}
