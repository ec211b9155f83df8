// The links of cloth, with a thread to each lane. Spare lanes repeat the last thread: they work out the same values and
// write them to the same places.
#include "math/wide_quads.h"
#include "soft/kernels/entries.h"

// Neighbouring threads.
typedef struct {
    uint32_t starts[LANES]; // their first records
    size_t stride;          // from a point's record to the next one's
    uint32_t links;
} bundle;

// A point of a thread, and the link that leads to it.
typedef struct {
    wide_quad move;
    wide3 gap;
    wide inverse_pivot, lower, load; // its part of the thread's tridiagonal system
} strip_row;

_Static_assert(sizeof(strip_row) <= SHEET_STRIP_BYTES, "a strip must have room for its rows");

// Takes the threads from `first` on, but none from `end` on.
KERNEL bundle bundle_of(const sheet_records *sheet, int way, uint32_t first, uint32_t end)
{
    bundle threads = {.stride = way == DOWN ? sheet->pitch : 1, .links = sheet->counts[way] - 1};
    for (uint32_t lane = 0; lane < LANES; lane++)
        threads.starts[lane] = minu(first + lane, end - 1) * (way == DOWN ? 1 : sheet->pitch);
    return threads;
}

KERNEL wide_quad load_at(const float4 *records, const bundle *threads, uint32_t point)
{
    return quads_load(records + point * threads->stride, threads->starts);
}

KERNEL void store_at(float4 *records, const bundle *threads, uint32_t point, wide_quad values)
{
    quads_store(records + point * threads->stride, threads->starts, values);
}

KERNEL void shove(wide_quad *move, wide3 push)
{
    move->vector = wide3_add_scaled(move->vector, push, move->scalar);
}

KERNEL wide3 moved_gap(wide3 gap, const wide_quad *from, const wide_quad *to)
{
    return wide3_add(gap, wide3_sub(to->vector, from->vector));
}

KERNEL void straighten_at(strip_row *middle, float share)
{
    wide3 before = moved_gap(middle->gap, &middle[-1].move, &middle->move);
    wide3 after = moved_gap(middle[1].gap, &middle->move, &middle[1].move);
    wide3 push = wide3_scale(wide3_sub(before, after), wide_splat(share));
    shove(&middle[-1].move, push);
    shove(&middle->move, wide3_scale(push, wide_splat(-2)));
    shove(&middle[1].move, push);
}

// Within each of three phases no two bends share a point, so none waits for another.
void PER_SET(straighten_sheet)(const sheet_records *sheet, int way, float share)
{
    strip_row *rows = sheet->strip;
    for (uint32_t first = 0; first < sheet->counts[!way]; first += LANES) {
        bundle threads = bundle_of(sheet, way, first, sheet->counts[!way]);
        rows->move = load_at(sheet->moves, &threads, 0);
        for (uint32_t i = 1; i <= threads.links; i++) {
            rows[i].move = load_at(sheet->moves, &threads, i);
            rows[i].gap = load_at(sheet->links[way], &threads, i - 1).vector;
        }
        for (uint32_t phase = 1; phase <= 3; phase++)
            for (uint32_t i = phase; i < threads.links; i += 3)
                straighten_at(&rows[i], share);
        for (uint32_t i = 0; i <= threads.links; i++)
            store_at(sheet->moves, &threads, i, rows[i].move);
    }
}

// Near its length at rest, (l² − L²) / (l² + L²) stands in for (l − L) / l, and needs no root.
KERNEL wide shear_pull(const sheet_diagonal *diagonal, wide3 gap, wide3 gap_before)
{
    wide squared = wide3_dot(gap, gap), before = wide3_dot(gap_before, gap_before);
    wide pull = (diagonal->spring * (squared - diagonal->rest) + diagonal->damper * (squared - before)) /
                (squared + wide_max(wide_splat(diagonal->rest), before));
    wide_mask jammed = squared < diagonal->locked;
    if (!wide_mask_bits(jammed))
        return pull;
    return wide_select(jammed, pull + diagonal->jam * (squared - diagonal->locked) / (squared + diagonal->locked),
                       pull);
}

// The diagonals of one row of cells share no point.
void PER_SET(unshear_sheet)(const sheet_records *sheet, sheet_diagonal diagonal)
{
    size_t top = diagonal.rising, bottom = !diagonal.rising;
    for (uint32_t row = 0; row + 1 < sheet->counts[DOWN]; row++) {
        for (uint32_t first = 0; first + 1 < sheet->counts[ACROSS]; first += LANES) {
            bundle cells = bundle_of(sheet, DOWN, first, sheet->counts[ACROSS] - 1);
            wide3 side = load_at(sheet->links[DOWN] + bottom, &cells, row).vector;
            wide3 lid = load_at(sheet->links[ACROSS], &cells, row).vector;
            wide3 unmoved = diagonal.rising ? wide3_sub(side, lid) : wide3_add(side, lid);
            wide3 travel = wide3_sub(load_at(sheet->travels + bottom, &cells, row + 1).vector,
                                     load_at(sheet->travels + top, &cells, row).vector);
            wide_quad from = load_at(sheet->moves + top, &cells, row);
            wide_quad to = load_at(sheet->moves + bottom, &cells, row + 1);
            wide3 gap = moved_gap(unmoved, &from, &to);
            wide3 push = wide3_scale(gap, shear_pull(&diagonal, gap, wide3_sub(unmoved, travel)));
            shove(&from, push);
            shove(&to, wide3_negate(push));
            store_at(sheet->moves + top, &cells, row, from);
            store_at(sheet->moves + bottom, &cells, row + 1, to);
        }
    }
}

KERNEL void eliminate(const sheet_records *sheet, const bundle *threads, const sheet_thread *thread)
{
    strip_row *rows = sheet->strip, last = {.move = load_at(sheet->moves, threads, 0)};
    rows->move = last.move;
    for (uint32_t i = 1; i <= threads->links; i++) {
        wide_quad link = load_at(sheet->links[thread->way], threads, i - 1), move = load_at(sheet->moves, threads, i);
        wide3 gap = moved_gap(link.vector, &last.move, &move);
        wide squared = wide3_dot(gap, gap), length = thread->length + link.scalar;
        wide error = thread->elastic ? squared - length * wide_root(squared) : (squared - length * length) * 0.5f;
        wide yield = last.move.scalar + move.scalar + thread->compliance;
        wide coupling = -last.move.scalar * wide3_dot(gap, last.gap), lower = coupling * last.inverse_pivot;
        wide pivot = yield * wide_max(squared, wide_splat(thread->length * thread->length)) - lower * coupling;
        last = (strip_row){move, gap, 1 / pivot, lower, error - lower * last.load};
        rows[i] = last;
    }
}

// Returns the greatest pull.
KERNEL wide substitute(const sheet_records *sheet, const bundle *threads, float limit)
{
    const strip_row *rows = sheet->strip;
    wide carried = {0}, greatest = {0};
    wide3 onward = {0}; // the push of the link after
    for (uint32_t i = threads->links; i > 0; i--) {
        wide pull = rows[i].load * rows[i].inverse_pivot - carried;
        carried = rows[i].lower * pull;
        greatest = wide_max(greatest, pull);
        wide3 push = wide3_scale(rows[i].gap, wide_within(pull, wide_splat(limit)));
        wide_quad move = rows[i].move;
        shove(&move, wide3_sub(onward, push));
        store_at(sheet->moves, threads, i, move);
        onward = push;
    }
    wide_quad move = rows->move;
    shove(&move, onward);
    store_at(sheet->moves, threads, 0, move);
    return greatest;
}

// Thomas's algorithm.
float PER_SET(tighten_sheet)(const sheet_records *sheet, sheet_thread thread)
{
    const sheet_records records = *sheet; // which no store can then be thought to change
    wide pulls = {0};
    for (uint32_t first = 0; first < records.counts[!thread.way]; first += LANES) {
        bundle threads = bundle_of(&records, thread.way, first, records.counts[!thread.way]);
        eliminate(&records, &threads, &thread);
        pulls = wide_max(pulls, substitute(&records, &threads, thread.pull_limit));
    }
    float greatest = 0;
    for (int lane = 0; lane < LANES; lane++)
        greatest = maxf(greatest, pulls[lane]);
    return greatest;
}
