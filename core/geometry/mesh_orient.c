// Consistent winding. A patch is a set of triangles that are connected across manifold edges. A closed patch is a shell
// by itself. All the open patches make one shell, since only cracks may separate them.
#include <stdlib.h>

#include "base/random.h"
#include "geometry/mesh_build.h"

// The search for cavities may make NESTING_TESTS tests for each triangle. After that, a shell is compared only with the
// largest shell's bounds. SAMPLES vertices of a shell must all be inside another.
enum { NESTING_TESTS = 256, SAMPLES = 3 };

typedef struct {
    const uint32_t *triangles;
    uint32_t count;
    bool closed;
    bool mixed; // its triangles disagreed, so the given winding says nothing
    bool cavity;
    double volume; // signed; zero if it is too flat to have an inside
    Dvec3 low, high;
} Shell;

typedef ARRAY(Shell) ShellArray;
typedef enum __attribute__((packed)) { UNSEEN, AS_GIVEN, REVERSED } Winding;

static void reverse(carom_mesh *mesh, uint32_t index)
{
    const uint32_t *corners = mesh->triangles[index].corners;
    mesh->triangles[index] = (carom_triangle){{corners[0], corners[2], corners[1]}};
}

static void turn_inside_out(carom_mesh *mesh, Shell *shell)
{
    for (uint32_t i = 0; i < shell->count; i++)
        reverse(mesh, shell->triangles[i]);
}

// Flood-fills from the triangle at the head of the queue, and winds the patch as most of it is wound. A patch that is
// not orientable, like a Möbius strip, stays as it is.
static Shell wind_patch(carom_mesh *mesh, const uint32_t *rings, Winding *windings, uint32_t *queue)
{
    Shell patch = {.triangles = queue, .count = 1};
    uint32_t reversed = 0;
    bool two_sided = true;
    windings[queue[0]] = AS_GIVEN;
    for (uint32_t i = 0; i < 3 * patch.count; i++) {
        uint32_t half_edge = 3 * queue[i / 3] + i % 3, twin = rings[half_edge];
        if (twin == half_edge || rings[twin] != half_edge)
            continue;
        bool agree = half_edge_start(mesh, half_edge) != half_edge_start(mesh, twin);
        Winding wanted = agree == (windings[half_edge / 3] == AS_GIVEN) ? AS_GIVEN : REVERSED;
        if (windings[twin / 3] == UNSEEN) {
            windings[twin / 3] = wanted;
            reversed += wanted == REVERSED;
            queue[patch.count++] = twin / 3;
        }
        two_sided &= windings[twin / 3] == wanted;
    }
    patch.mixed = two_sided && reversed;
    Winding minority = 2 * reversed > patch.count ? AS_GIVEN : REVERSED;
    for (uint32_t i = 0; patch.mixed && i < patch.count; i++)
        if (windings[queue[i]] == minority)
            reverse(mesh, queue[i]);
    return patch;
}

// A shell is closed if each edge is used as often in one direction as in the other. The hashes of its half-edges then
// cancel.
static void measure_shell(const carom_mesh *mesh, Shell *shell)
{
    assert(shell->count > 0);
    uint64_t border = 0;
    shell->low = shell->high = mesh_triangle(mesh, shell->triangles[0]).corners[0];
    for (uint32_t i = 0; i < 3 * shell->count; i++) {
        uint32_t half_edge = 3 * shell->triangles[i / 3] + i % 3;
        uint64_t start = half_edge_start(mesh, half_edge), end = half_edge_end(mesh, half_edge);
        border += mix_bits(start << 32 | end) - mix_bits(end << 32 | start);
        shell->low = dvec3_min(shell->low, mesh->vertices[start]);
        shell->high = dvec3_max(shell->high, mesh->vertices[start]);
    }
    Dvec3 middle = dvec3_lerp(shell->low, shell->high, 0.5), twice_area = {0}, moment = {0};
    double volume = 0, area = 0;
    for (uint32_t i = 0; i < shell->count; i++) {
        Triangle face = mesh_triangle(mesh, shell->triangles[i]);
        Dvec3 cross = triangle_cross(&face), offset = dvec3_sub(triangle_centroid(&face), middle);
        volume += dvec3_dot(cross, offset);
        twice_area = dvec3_add(twice_area, cross);
        moment = dvec3_add_scaled(moment, offset, dvec3_length(cross));
        area += dvec3_length(cross);
    }
    volume -= area > 0 ? dvec3_dot(twice_area, moment) / area : 0; // now it is the cone from the shell's centroid
    shell->volume = fabs(volume) > 1e-9 * area * dvec3_distance(shell->low, shell->high) ? volume / 6 : 0;
    shell->closed = border == 0;
}

static ShellArray find_shells(carom_mesh *mesh, uint32_t *order, IndexArray *open)
{
    uint32_t *rings = mesh_edge_rings(mesh);
    Winding *windings = allocate(Winding, mesh->triangle_count);
    ShellArray shells = {0};
    for (uint32_t first = 0; first < mesh->triangle_count; first++) {
        if (windings[first] != UNSEEN)
            continue;
        *order = first;
        Shell patch = wind_patch(mesh, rings, windings, order);
        order += patch.count;
        measure_shell(mesh, &patch);
        if (patch.closed) {
            array_push(&shells, patch);
            continue;
        }
        if (patch.mixed && patch.volume < 0)
            turn_inside_out(mesh, &patch);
        for (uint32_t i = 0; i < patch.count; i++)
            array_push(open, patch.triangles[i]);
    }
    if (open->count) {
        array_push(&shells, (Shell){.triangles = open->items, .count = open->count});
        measure_shell(mesh, &shells.items[shells.count - 1]);
    }
    memory_free(windings);
    memory_free(rings);
    return shells;
}

// The parity test: a ray from inside crosses the shell an odd number of times.
static bool is_inside(const carom_mesh *mesh, const Shell *outer, Dvec3 point)
{
    TriangleRay ray = triangle_ray_from(point, (Dvec3){0.3313, 0.7919, 0.5129}); // along no likely edge or face
    bool inside = false;
    for (uint32_t i = 0; i < outer->count; i++) {
        Triangle face = mesh_triangle(mesh, outer->triangles[i]);
        double distance;
        inside ^= triangle_ray_hit(&face, &ray, DBL_MAX, &distance);
    }
    return inside;
}

static bool bounds_enclose(const Shell *outer, const Shell *inner)
{
    return dvec3_smallest(dvec3_min(dvec3_sub(inner->low, outer->low), dvec3_sub(outer->high, inner->high))) > 0;
}

// Tests a few vertices of the inner shell, chosen by a hash of their indices.
static bool encloses(const carom_mesh *mesh, const Shell *outer, const Shell *inner, int64_t *tests_left)
{
    --*tests_left;
    if (!bounds_enclose(outer, inner))
        return false;
    *tests_left -= (int64_t)SAMPLES * (outer->count + inner->count);
    for (int sample = 0; sample < SAMPLES; sample++) {
        uint32_t farthest = NONE;
        for (uint32_t i = 0; i < 3 * inner->count; i++) {
            uint32_t vertex = half_edge_start(mesh, 3 * inner->triangles[i / 3] + i % 3);
            if (farthest == NONE || mix_bits(SAMPLES * vertex + sample) > mix_bits(SAMPLES * farthest + sample))
                farthest = vertex;
        }
        if (!is_inside(mesh, outer, mesh->vertices[farthest]))
            return false;
    }
    return true;
}

static int larger_first(const void *left, const void *right)
{
    const Shell *a = left, *b = right;
    double difference = dvec3_distance(b->low, b->high) - dvec3_distance(a->low, a->high);
    if (difference != 0)
        return difference < 0 ? -1 : 1;
    return (a->triangles[0] > b->triangles[0]) - (a->triangles[0] < b->triangles[0]);
}

// A shell inside another bounds a cavity, unless both are plainly wound the same way, as an eye in a head is.
static void find_cavities(const carom_mesh *mesh, Shell *shells, uint32_t count)
{
    qsort(shells, count, sizeof *shells, larger_first);
    int64_t tests_left = (int64_t)NESTING_TESTS * mesh->triangle_count + 1000000;
    for (Shell *inner = shells + 1; inner < shells + count; inner++) {
        const Shell *outer = NULL;
        for (const Shell *other = inner; !outer && other > shells && tests_left > 0;)
            outer = encloses(mesh, --other, inner, &tests_left) ? other : NULL;
        if (!outer && tests_left <= 0 && !inner->mixed && bounds_enclose(shells, inner))
            outer = shells;
        if (outer) {
            bool opposite = inner->mixed || outer->mixed || (inner->volume < 0) != (outer->volume < 0);
            inner->cavity = opposite && !outer->cavity;
        }
    }
}

void mesh_orient(carom_mesh *mesh)
{
    uint32_t *order = allocate(uint32_t, mesh->triangle_count);
    IndexArray open = {0};
    ShellArray shells = find_shells(mesh, order, &open);
    bool all_alike = true;
    array_each (Shell, shell, &shells)
        all_alike &= !shell->mixed && (shell->volume < 0) == (shells.items[0].volume < 0);
    if (!all_alike)
        find_cavities(mesh, shells.items, shells.count);
    array_each (Shell, shell, &shells)
        if (shell->cavity ? shell->volume > 0 : shell->volume < 0)
            turn_inside_out(mesh, shell);
    array_free(&shells);
    array_free(&open);
    memory_free(order);
}
