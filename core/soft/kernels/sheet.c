// The links of cloth, with a thread to each lane. Spare lanes repeat the last thread: they work out the same values and
// write them to the same places.
#include "math/wide_quads.h"
#include "soft/kernels/entries.h"

// Neighbouring threads.
typedef struct {
    uint32_t starts[LANES]; // their first records
    size_t stride;          // from a point's record to the next one's
    uint32_t links;
} Bundle;

// A point of a thread, and the link that leads to it.
typedef struct {
    WideQuad move;
    Wide3 gap;
    Wide inverse_pivot, lower, load; // its part of the thread's tridiagonal system
} StripRow;

_Static_assert(sizeof(StripRow) <= SHEET_STRIP_BYTES, "a strip must have room for its rows");

// Takes the threads from `first` on, but none from `end` on.
KERNEL Bundle bundle_of(const SheetRecords *sheet, int way, uint32_t first, uint32_t end)
{
    Bundle threads = {.stride = way == DOWN ? sheet->pitch : 1, .links = sheet->counts[way] - 1};
    for (uint32_t lane = 0; lane < LANES; lane++)
        threads.starts[lane] = minu(first + lane, end - 1) * (way == DOWN ? 1 : sheet->pitch);
    return threads;
}

KERNEL WideQuad load_at(const Float4 *records, const Bundle *threads, uint32_t point)
{
    return quads_load(records + point * threads->stride, threads->starts);
}

KERNEL void store_at(Float4 *records, const Bundle *threads, uint32_t point, WideQuad values)
{
    quads_store(records + point * threads->stride, threads->starts, values);
}

KERNEL void shove(WideQuad *move, Wide3 push)
{
    move->vector = wide3_add_scaled(move->vector, push, move->scalar);
}

KERNEL Wide3 moved_gap(Wide3 gap, const WideQuad *from, const WideQuad *to)
{
    return wide3_add(gap, wide3_sub(to->vector, from->vector));
}

KERNEL void straighten_at(StripRow *middle, float share)
{
    Wide3 before = moved_gap(middle->gap, &middle[-1].move, &middle->move);
    Wide3 after = moved_gap(middle[1].gap, &middle->move, &middle[1].move);
    Wide3 push = wide3_scale(wide3_sub(before, after), wide_splat(share));
    shove(&middle[-1].move, push);
    shove(&middle->move, wide3_scale(push, wide_splat(-2)));
    shove(&middle[1].move, push);
}

// Within each of three phases no two bends share a point, so none waits for another.
void PER_SET(straighten_sheet)(const SheetRecords *sheet, int way, float share)
{
    StripRow *rows = sheet->strip;
    for (uint32_t first = 0; first < sheet->counts[!way]; first += LANES) {
        Bundle threads = bundle_of(sheet, way, first, sheet->counts[!way]);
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
KERNEL Wide shear_pull(const SheetDiagonal *diagonal, Wide3 gap, Wide3 gap_before)
{
    Wide squared = wide3_dot(gap, gap), before = wide3_dot(gap_before, gap_before);
    Wide pull = (diagonal->spring * (squared - diagonal->rest) + diagonal->damper * (squared - before)) /
                (squared + wide_max(wide_splat(diagonal->rest), before));
    WideMask jammed = squared < diagonal->locked;
    if (!wide_mask_bits(jammed))
        return pull;
    return wide_select(jammed, pull + diagonal->jam * (squared - diagonal->locked) / (squared + diagonal->locked),
                       pull);
}

// The diagonals of one row of cells share no point.
void PER_SET(unshear_sheet)(const SheetRecords *sheet, SheetDiagonal diagonal)
{
    size_t top = diagonal.rising, bottom = !diagonal.rising;
    for (uint32_t row = 0; row + 1 < sheet->counts[DOWN]; row++) {
        for (uint32_t first = 0; first + 1 < sheet->counts[ACROSS]; first += LANES) {
            Bundle cells = bundle_of(sheet, DOWN, first, sheet->counts[ACROSS] - 1);
            Wide3 side = load_at(sheet->links[DOWN] + bottom, &cells, row).vector;
            Wide3 lid = load_at(sheet->links[ACROSS], &cells, row).vector;
            Wide3 unmoved = diagonal.rising ? wide3_sub(side, lid) : wide3_add(side, lid);
            Wide3 travel = wide3_sub(load_at(sheet->travels + bottom, &cells, row + 1).vector,
                                     load_at(sheet->travels + top, &cells, row).vector);
            WideQuad from = load_at(sheet->moves + top, &cells, row);
            WideQuad to = load_at(sheet->moves + bottom, &cells, row + 1);
            Wide3 gap = moved_gap(unmoved, &from, &to);
            Wide3 push = wide3_scale(gap, shear_pull(&diagonal, gap, wide3_sub(unmoved, travel)));
            shove(&from, push);
            shove(&to, wide3_negate(push));
            store_at(sheet->moves + top, &cells, row, from);
            store_at(sheet->moves + bottom, &cells, row + 1, to);
        }
    }
}

KERNEL void eliminate(const SheetRecords *sheet, const Bundle *threads, const SheetThread *thread)
{
    StripRow *rows = sheet->strip, last = {.move = load_at(sheet->moves, threads, 0)};
    rows->move = last.move;
    for (uint32_t i = 1; i <= threads->links; i++) {
        WideQuad link = load_at(sheet->links[thread->way], threads, i - 1), move = load_at(sheet->moves, threads, i);
        Wide3 gap = moved_gap(link.vector, &last.move, &move);
        Wide squared = wide3_dot(gap, gap), length = thread->length + link.scalar;
        Wide error = thread->elastic ? squared - length * wide_root(squared) : (squared - length * length) * 0.5f;
        Wide yield = last.move.scalar + move.scalar + thread->compliance;
        Wide coupling = -last.move.scalar * wide3_dot(gap, last.gap), lower = coupling * last.inverse_pivot;
        Wide pivot = yield * wide_max(squared, wide_splat(thread->length * thread->length)) - lower * coupling;
        last = (StripRow){move, gap, 1 / pivot, lower, error - lower * last.load};
        rows[i] = last;
    }
}

// Returns the greatest pull.
KERNEL Wide substitute(const SheetRecords *sheet, const Bundle *threads, float limit)
{
    const StripRow *rows = sheet->strip;
    Wide carried = {0}, greatest = {0};
    Wide3 onward = {0}; // the push of the link after
    for (uint32_t i = threads->links; i > 0; i--) {
        Wide pull = rows[i].load * rows[i].inverse_pivot - carried;
        carried = rows[i].lower * pull;
        greatest = wide_max(greatest, pull);
        Wide3 push = wide3_scale(rows[i].gap, wide_within(pull, wide_splat(limit)));
        WideQuad move = rows[i].move;
        shove(&move, wide3_sub(onward, push));
        store_at(sheet->moves, threads, i, move);
        onward = push;
    }
    WideQuad move = rows->move;
    shove(&move, onward);
    store_at(sheet->moves, threads, 0, move);
    return greatest;
}

// Thomas's algorithm.
float PER_SET(tighten_sheet)(const SheetRecords *sheet, SheetThread thread)
{
    const SheetRecords records = *sheet; // which no store can then be thought to change
    Wide pulls = {0};
    for (uint32_t first = 0; first < records.counts[!thread.way]; first += LANES) {
        Bundle threads = bundle_of(&records, thread.way, first, records.counts[!thread.way]);
        eliminate(&records, &threads, &thread);
        pulls = wide_max(pulls, substitute(&records, &threads, thread.pull_limit));
    }
    float greatest = 0;
    for (int lane = 0; lane < LANES; lane++)
        greatest = maxf(greatest, pulls[lane]);
    return greatest;
}
