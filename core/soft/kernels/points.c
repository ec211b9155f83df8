// Passes over all of a body's points, and the table of one instruction set's kernels.
#include "soft/kernels/entries.h"

enum { DOUBLES = LANES / 2 };

typedef double wide_double __attribute__((vector_size(8 * DOUBLES), aligned(8), may_alias));
typedef double double4 __attribute__((vector_size(32), aligned(8), may_alias));

// Three of these hold DOUBLES whole points.
static void fly(dvec3 *points, dvec3 *previous, const dvec3 *velocities, uint32_t count, dvec3 change, double step)
{
    dvec3 changes[DOUBLES];
    for (int i = 0; i < DOUBLES; i++)
        changes[i] = change;
    uint32_t at = 0;
    for (; at + DOUBLES <= count; at += DOUBLES) {
        unrolled_for (int k = 0; k < 3; k++) {
            wide_double before = ((wide_double *)(points + at))[k];
            ((wide_double *)(previous + at))[k] = before;
            ((wide_double *)(points + at))[k] =
                before + (((const wide_double *)(velocities + at))[k] + ((wide_double *)changes)[k]) * step;
        }
    }
    for (; at < count; at++) {
        previous[at] = points[at];
        points[at] = dvec3_add_scaled(points[at], dvec3_add(velocities[at], change), step);
    }
}

static void find_velocities(dvec3 *velocities, const dvec3 *points, const dvec3 *previous, uint32_t count, double step)
{
    double rate = 1 / step;
    uint32_t at = 0;
    for (; at + DOUBLES <= count; at += DOUBLES)
        unrolled_for (int k = 0; k < 3; k++)
            ((wide_double *)(velocities + at))[k] =
                (((const wide_double *)(points + at))[k] - ((const wide_double *)(previous + at))[k]) * rate;
    for (; at < count; at++)
        velocities[at] = dvec3_scale(dvec3_sub(points[at], previous[at]), rate);
}

// It reads a double past each vector, and the fourth lane is no use.
KERNEL float4 difference(const dvec3 *to, const dvec3 *from)
{
    return __builtin_convertvector(*(const double4 *)to - *(const double4 *)from, float4);
}

KERNEL float4 with_fourth(float4 vector, double fourth)
{
    vector[3] = (float)fourth;
    return vector;
}

static void load_sheet(const sheet_records *sheet, const sheet_source *source)
{
    uint32_t across = sheet->counts[ACROSS], down = sheet->counts[DOWN];
    double point_mass = source->point_mass;
    for (size_t j = 0; j < down; j++) {
        const dvec3 *row = source->points + j * across, *below = j + 1 < down ? row + across : row;
        const dvec3 *slack = source->slack + j * across;
        const double *inverse_masses = source->inverse_masses + j * across;
        float4 *rightward = sheet->links[ACROSS] + j * sheet->pitch, *downward = sheet->links[DOWN] + j * sheet->pitch;
        float4 *moves = sheet->moves + j * sheet->pitch, *travels = sheet->travels + j * sheet->pitch;
        for (size_t i = 0; i < across; i++) {
            rightward[i] = with_fourth(difference(&row[i + 1], &row[i]), slack[i].x);
            downward[i] = with_fourth(difference(&below[i], &row[i]), slack[i].y);
            moves[i] = (float4){0, 0, 0, (float)(inverse_masses[i] * point_mass)};
        }
        for (size_t i = 0; source->previous && i < across; i++)
            travels[i] = difference(&row[i], &source->previous[j * across + i]);
    }
}

static void store_sheet(const sheet_records *sheet, dvec3 *points)
{
    for (size_t j = 0; j < sheet->counts[DOWN]; j++) {
        const float4 *move = sheet->moves + j * sheet->pitch;
        for (const dvec3 *end = points + sheet->counts[ACROSS]; points < end; points++, move++)
            *points = dvec3_add(*points, (dvec3){(*move)[0], (*move)[1], (*move)[2]});
    }
}

const soft_kernels PER_SET(soft_kernels) = {
    .fly = fly,
    .find_velocities = find_velocities,
    .load_sheet = load_sheet,
    .straighten = PER_SET(straighten_sheet),
    .unshear = PER_SET(unshear_sheet),
    .tighten = PER_SET(tighten_sheet),
    .store_sheet = store_sheet,
};
