// The links of cloth, with a thread to each lane. Spare lanes repeat the last thread: they work out the same values and
// write them to the same places.
#include "math/wide_quads.h"
#include "soft/kernels/entries.h"

// Neighbouring threads, one to a lane.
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

_Static_assert(sizeof(StripRow) <= CLOTH_STRIP_BYTES, "a strip must have room for its rows");

// Takes the threads from `first` on, but none from `end` on.
KERNEL Bundle bundle_of(const ClothRecords *cloth, int way, uint32_t first, uint32_t end)
{
    assert(first < end);
    assert(way == ACROSS || way == DOWN);
    Bundle bundle = {.stride = way == DOWN ? cloth->pitch : 1, .links = cloth->counts[way] - 1};
    for (uint32_t lane = 0; lane < LANES; lane++)
        bundle.starts[lane] = minu(first + lane, end - 1) * (way == DOWN ? 1 : cloth->pitch);
    return bundle;
}

KERNEL WideQuad load_at(const Float4 *records, const Bundle *bundle, uint32_t point)
{
    return quads_load(records + point * bundle->stride, bundle->starts);
}

KERNEL void store_at(Float4 *records, const Bundle *bundle, uint32_t point, WideQuad values)
{
    quads_store(records + point * bundle->stride, bundle->starts, values);
}

KERNEL void apply_correction(WideQuad *move, Wide3 push)
{
    move->vector = wide3_add_scaled(move->vector, push, move->scalar);
}

KERNEL Wide3 moved_gap(Wide3 gap, const WideQuad *from, const WideQuad *to)
{
    return wide3_add(gap, wide3_sub(to->vector, from->vector));
}

KERNEL void solve_bend(StripRow *middle, float share)
{
    Wide3 before = moved_gap(middle->gap, &middle[-1].move, &middle->move);
    Wide3 after = moved_gap(middle[1].gap, &middle->move, &middle[1].move);
    Wide3 push = wide3_scale(wide3_sub(before, after), wide_splat(share));
    apply_correction(&middle[-1].move, push);
    apply_correction(&middle->move, wide3_scale(push, wide_splat(-2)));
    apply_correction(&middle[1].move, push);
}

// The bends are solved in three colours. Those of one colour share no point, so none waits for another.
void PER_SET(solve_cloth_bending)(const ClothRecords *cloth, int way, float share)
{
    StripRow *rows = cloth->strip;
    for (uint32_t first = 0; first < cloth->counts[!way]; first += LANES) {
        Bundle bundle = bundle_of(cloth, way, first, cloth->counts[!way]);
        rows->move = load_at(cloth->moves, &bundle, 0);
        for (uint32_t i = 1; i <= bundle.links; i++) {
            rows[i].move = load_at(cloth->moves, &bundle, i);
            rows[i].gap = load_at(cloth->links[way], &bundle, i - 1).vector;
        }
        for (uint32_t phase = 1; phase <= 3; phase++)
            for (uint32_t i = phase; i < bundle.links; i += 3)
                solve_bend(&rows[i], share);
        for (uint32_t i = 0; i <= bundle.links; i++)
            store_at(cloth->moves, &bundle, i, rows[i].move);
    }
}

// The correction of a diagonal of length l and rest length L, as a fraction of its vector. Near rest, (l² − L²) / (l² +
// L²) equals (l − L) / l to first order, and needs no square root.
KERNEL Wide shear_pull(const ClothDiagonal *diagonal, Wide3 gap, Wide3 gap_before)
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
void PER_SET(solve_cloth_shear)(const ClothRecords *cloth, ClothDiagonal diagonal)
{
    size_t top = diagonal.rising, bottom = !diagonal.rising;
    for (uint32_t row = 0; row + 1 < cloth->counts[DOWN]; row++) {
        for (uint32_t first = 0; first + 1 < cloth->counts[ACROSS]; first += LANES) {
            Bundle cells = bundle_of(cloth, DOWN, first, cloth->counts[ACROSS] - 1);
            Wide3 side = load_at(cloth->links[DOWN] + bottom, &cells, row).vector;
            Wide3 lid = load_at(cloth->links[ACROSS], &cells, row).vector;
            Wide3 unmoved = diagonal.rising ? wide3_sub(side, lid) : wide3_add(side, lid);
            Wide3 travel = wide3_sub(load_at(cloth->travels + bottom, &cells, row + 1).vector,
                                     load_at(cloth->travels + top, &cells, row).vector);
            WideQuad from = load_at(cloth->moves + top, &cells, row);
            WideQuad to = load_at(cloth->moves + bottom, &cells, row + 1);
            Wide3 gap = moved_gap(unmoved, &from, &to);
            Wide3 push = wide3_scale(gap, shear_pull(&diagonal, gap, wide3_sub(unmoved, travel)));
            apply_correction(&from, push);
            apply_correction(&to, wide3_negate(push));
            store_at(cloth->moves + top, &cells, row, from);
            store_at(cloth->moves + bottom, &cells, row + 1, to);
        }
    }
}

// Forward elimination. The constraint of a link d with rest length L is (|d|² − L²) / 2, whose gradient is d. An
// elastic link has |d|·(|d| − L) instead, so that it follows Hooke's law at any stretch.
KERNEL void eliminate(const ClothRecords *cloth, const Bundle *bundle, const ClothThread *thread)
{
    StripRow *rows = cloth->strip, last = {.move = load_at(cloth->moves, bundle, 0)};
    rows->move = last.move;
    for (uint32_t i = 1; i <= bundle->links; i++) {
        WideQuad link = load_at(cloth->links[thread->way], bundle, i - 1), move = load_at(cloth->moves, bundle, i);
        Wide3 gap = moved_gap(link.vector, &last.move, &move);
        Wide squared = wide3_dot(gap, gap), length = thread->length + link.scalar;
        Wide error = thread->elastic ? squared - length * wide_root(squared) : (squared - length * length) * 0.5f;
        Wide inverse_mass = last.move.scalar + move.scalar + thread->compliance;
        Wide coupling = -last.move.scalar * wide3_dot(gap, last.gap), lower = coupling * last.inverse_pivot;
        Wide pivot = inverse_mass * wide_max(squared, wide_splat(thread->length * thread->length)) - lower * coupling;
        last = (StripRow){move, gap, 1 / pivot, lower, error - lower * last.load};
        rows[i] = last;
    }
}

// Back substitution, which also moves the points. Returns the greatest multiplier, T·h² / (m·L).
KERNEL Wide substitute(const ClothRecords *cloth, const Bundle *bundle, float limit)
{
    const StripRow *rows = cloth->strip;
    Wide carried = {0}, greatest = {0};
    Wide3 onward = {0}; // the push of the link after
    for (uint32_t i = bundle->links; i > 0; i--) {
        Wide pull = rows[i].load * rows[i].inverse_pivot - carried;
        carried = rows[i].lower * pull;
        greatest = wide_max(greatest, pull);
        Wide3 push = wide3_scale(rows[i].gap, wide_within(pull, wide_splat(limit)));
        WideQuad move = rows[i].move;
        apply_correction(&move, wide3_sub(onward, push));
        store_at(cloth->moves, bundle, i, move);
        onward = push;
    }
    WideQuad move = rows->move;
    apply_correction(&move, onward);
    store_at(cloth->moves, bundle, 0, move);
    return greatest;
}

// The Thomas algorithm, on XPBD's system for each thread's links.
float PER_SET(solve_cloth_stretch)(const ClothRecords *cloth, ClothThread thread)
{
    const ClothRecords records = *cloth; // a copy, so the compiler knows that no store changes it
    Wide pulls = {0};
    for (uint32_t first = 0; first < records.counts[!thread.way]; first += LANES) {
        Bundle bundle = bundle_of(&records, thread.way, first, records.counts[!thread.way]);
        eliminate(&records, &bundle, &thread);
        pulls = wide_max(pulls, substitute(&records, &bundle, thread.pull_limit));
    }
    float greatest = 0;
    for (int lane = 0; lane < LANES; lane++)
        greatest = maxf(greatest, pulls[lane]);
    return greatest;
}
