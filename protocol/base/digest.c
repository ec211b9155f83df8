#include "protocol/base/digest.h"

#include <assert.h>
#include <stdio.h>

static Sha256Function *sha256;

void digest_set_sha256(Sha256Function *function)
{
    sha256 = function;
}

Digest digest_of_bytes(const void *bytes, size_t size)
{
    assert(sha256);
    unsigned char hash[SHA256_SIZE];
    sha256(bytes, size, hash);
    Digest name;
    for (size_t i = 0; 2 * i + 1 < sizeof name.text; i++)
        (void)snprintf(name.text + 2 * i, 3, "%02x", hash[i]);
    return name;
}

Digest digest_of_surface(carom_surface surface)
{
    Digest halves[] = {digest_of_bytes(surface.vertices, surface.vertex_count * sizeof *surface.vertices),
                       digest_of_bytes(surface.triangles, surface.triangle_count * sizeof *surface.triangles)};
    return digest_of_bytes(halves, sizeof halves);
}
