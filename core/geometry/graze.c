// Two features that miss each other are separated, in the projection along their motion, by the line of one of their
// edges.
#include "geometry/graze.h"

#include "geometry/orientation.h"

typedef struct {
    const MovingPoints *motion;
    int first_count;
    Qvec3 view;
    double times[2];
    double error; // of a triple product
} Graze;

static Qvec3 offset_at(const MovingPoints *motion, int from, int to, double time)
{
    Qvec3 start = precise_difference(motion->start[to], motion->start[from]);
    Qvec3 end = precise_difference(motion->end[to], motion->end[from]);
    return (Qvec3){start.x + (end.x - start.x) * time, start.y + (end.y - start.y) * time,
                   start.z + (end.z - start.z) * time};
}

// Returns the side of an edge that a point stays on between the two times, or 0. The side is the sign of a quadratic in
// time, which lies between its three Bernstein coefficients.
static int steady_side(const Graze *graze, int from, int to, int point)
{
    Quadruple products[2][2];
    for (int i = 0; i < 4; i++)
        products[i / 2][i % 2] =
            precise_triple_product(graze->view, offset_at(graze->motion, from, to, graze->times[i / 2]),
                                   offset_at(graze->motion, from, point, graze->times[i % 2]));
    Dvec3 coefficients = {(double)products[0][0], (double)(products[0][1] + products[1][0]), (double)products[1][1]};
    return (dvec3_smallest(coefficients) > graze->error) - (dvec3_largest(coefficients) < -graze->error);
}

// For two edges, both ends of one must be on the same side of the other. For a point and a face, the point and the
// third corner must be on opposite sides of an edge.
static bool is_separated(const Graze *graze)
{
    static const int point_face[3][4] = {{1, 2, 0, 3}, {2, 3, 0, 1}, {3, 1, 0, 2}};
    static const int edge_edge[2][4] = {{0, 1, 2, 3}, {2, 3, 0, 1}};
    bool edges = graze->first_count == 2;
    for (int i = 0; i < (edges ? 2 : 3); i++) {
        const int *order = edges ? edge_edge[i] : point_face[i];
        int side = steady_side(graze, order[0], order[1], order[2]);
        if (side && steady_side(graze, order[0], order[1], order[3]) == (edges ? side : -side))
            return true;
    }
    return false;
}

double graze_clear_until(const MovingPoints *motion, int first_count, Dvec3 view, double time)
{
    assert(first_count == 1 || first_count == 2);
    static const double spans[] = {1, 1e-6, 1e-12};
    double extent = 0;
    for (int i = 1; i < 4; i++)
        extent += dvec3_distance(motion->start[i], motion->start[0]) + dvec3_distance(motion->end[i], motion->end[0]);
    Graze graze = {
        motion, first_count, {view.x, view.y, view.z}, {time}, 0x1p-104 * dvec3_length(view) * extent * extent};
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++) {
        graze.times[1] = mind(time + spans[i], 1);
        if (is_separated(&graze))
            return graze.times[1];
    }
    return time;
}
