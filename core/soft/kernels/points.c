// Passes over all of a body's points, and the table of one instruction set's kernels.
#include "soft/kernels/entries.h"

enum { DOUBLES = LANES / 2 };

typedef double WideDouble __attribute__((vector_size(8 * DOUBLES), aligned(8), may_alias));
typedef double Double4 __attribute__((vector_size(32), aligned(8), may_alias));

// Three wide values hold DOUBLES whole points, so the points need no transposing.
static void predict_positions(Dvec3 *points, Dvec3 *previous, const Dvec3 *velocities, uint32_t count, Dvec3 change,
                              double step)
{
    Dvec3 changes[DOUBLES];
    for (int i = 0; i < DOUBLES; i++)
        changes[i] = change;
    uint32_t at = 0;
    for (; at + DOUBLES <= count; at += DOUBLES) {
        unrolled_for (int k = 0; k < 3; k++) {
            WideDouble before = ((WideDouble *)(points + at))[k];
            ((WideDouble *)(previous + at))[k] = before;
            ((WideDouble *)(points + at))[k] =
                before + (((const WideDouble *)(velocities + at))[k] + ((WideDouble *)changes)[k]) * step;
        }
    }
    for (; at < count; at++) {
        previous[at] = points[at];
        points[at] = dvec3_add_scaled(points[at], dvec3_add(velocities[at], change), step);
    }
}

static void find_velocities(Dvec3 *velocities, const Dvec3 *points, const Dvec3 *previous, uint32_t count, double step)
{
    double rate = 1 / step;
    uint32_t at = 0;
    for (; at + DOUBLES <= count; at += DOUBLES)
        unrolled_for (int k = 0; k < 3; k++)
            ((WideDouble *)(velocities + at))[k] =
                (((const WideDouble *)(points + at))[k] - ((const WideDouble *)(previous + at))[k]) * rate;
    for (; at < count; at++)
        velocities[at] = dvec3_scale(dvec3_sub(points[at], previous[at]), rate);
}

// It reads one double past each vector, so the result's fourth lane is garbage.
KERNEL Float4 difference(const Dvec3 *to, const Dvec3 *from)
{
    return __builtin_convertvector(*(const Double4 *)to - *(const Double4 *)from, Float4);
}

KERNEL Float4 with_fourth(Float4 vector, double fourth)
{
    vector[3] = (float)fourth;
    return vector;
}

static void load_cloth(const ClothRecords *cloth, const ClothSource *source)
{
    assert(cloth->counts[ACROSS] >= 2 && cloth->counts[DOWN] >= 2);
    assert(cloth->pitch >= cloth->counts[ACROSS]);
    uint32_t across = cloth->counts[ACROSS], down = cloth->counts[DOWN];
    double point_mass = source->point_mass;
    for (size_t j = 0; j < down; j++) {
        const Dvec3 *row = source->points + j * across, *below = j + 1 < down ? row + across : row;
        const Dvec3 *slack = source->slack + j * across;
        const double *inverse_masses = source->inverse_masses + j * across;
        Float4 *rightward = cloth->links[ACROSS] + j * cloth->pitch, *downward = cloth->links[DOWN] + j * cloth->pitch;
        Float4 *moves = cloth->moves + j * cloth->pitch, *travels = cloth->travels + j * cloth->pitch;
        for (size_t i = 0; i < across; i++) {
            rightward[i] = with_fourth(difference(&row[i + 1], &row[i]), slack[i].x);
            downward[i] = with_fourth(difference(&below[i], &row[i]), slack[i].y);
            moves[i] = (Float4){0, 0, 0, (float)(inverse_masses[i] * point_mass)};
        }
        for (size_t i = 0; source->previous && i < across; i++)
            travels[i] = difference(&row[i], &source->previous[j * across + i]);
    }
}

static void store_cloth(const ClothRecords *cloth, Dvec3 *points)
{
    for (size_t j = 0; j < cloth->counts[DOWN]; j++) {
        const Float4 *move = cloth->moves + j * cloth->pitch;
        for (const Dvec3 *end = points + cloth->counts[ACROSS]; points < end; points++, move++)
            *points = dvec3_add(*points, (Dvec3){(*move)[0], (*move)[1], (*move)[2]});
    }
}

const SoftKernels PER_SET(soft_kernels) = {
    .predict_positions = predict_positions,
    .find_velocities = find_velocities,
    .load_cloth = load_cloth,
    .solve_bending = PER_SET(solve_cloth_bending),
    .solve_shear = PER_SET(solve_cloth_shear),
    .solve_stretch = PER_SET(solve_cloth_stretch),
    .store_cloth = store_cloth,
};
