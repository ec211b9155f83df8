// Solves (J M⁻¹ Jᵀ + softness) Δλ = b for the active rows of a mechanism with loops, by an L D Lᵀ factorisation within
// the matrix's envelope (George and Liu, 1981). A row of L depends only on the rows before it, so a change is redone
// from there on.
//
// The rows that close a loop may be redundant, which makes that matrix A singular. So a little, E, is added to their
// diagonal. That alone would answer any rounding error in b with a huge impulse, by which such rows strain against each
// other. A second solve takes it out: Δλ = x - (A + E)⁻¹ E x, where x = (A + E)⁻¹ b.
//
// A loop may also pass through a singular pose, where rows are all but redundant. Jacobians turn by hω in a substep, so
// they cannot tell a smaller angle from none, and E has a part (hω)² / m as well. For m it takes the heaviest body, so
// that a heavy load does not look like a singular pose.
#include "dynamics/solver/kernels/mechanism_block.h"

#define TO_DOUBLE(wide) __builtin_convertvector(wide, WideDouble)

// Adds to one row its couplings with the rows up to it that act on the same body.
KERNEL void couple_end(const MechanismBlock *block, const TopologyJoint *joint, uint32_t row, int side)
{
    const MechanismBody *body = &block->bodies[joint->bodies[side]];
    const WideMotion *own = &block->rows[joint->first_row + row].jacobians[side];
    WideDouble *entries = block->matrix;
    uint32_t base = block->topology_rows[joint->first_row + row].entries;
    bool is_linear = row_is_linear(&joint->layout, row);
    Wide3 inverse_mass = wide3_scale(body->inverse_mass, body->linear_response);
    WideDouble spin_response = TO_DOUBLE(body->spin_response);
    WideDouble x = TO_DOUBLE(own->linear.x) * TO_DOUBLE(inverse_mass.x), u = TO_DOUBLE(own->spin.x) * spin_response,
               y = TO_DOUBLE(own->linear.y) * TO_DOUBLE(inverse_mass.y), v = TO_DOUBLE(own->spin.y) * spin_response,
               z = TO_DOUBLE(own->linear.z) * TO_DOUBLE(inverse_mass.z), w = TO_DOUBLE(own->spin.z) * spin_response;
    for (uint32_t end = 2 * (uint32_t)(joint - block->topology_joints) + (uint32_t)side; end != NONE;) {
        const TopologyJoint *other = &block->topology_joints[end / 2];
        for (uint32_t i = 0, count = other == joint ? row + 1 : other->layout.row_count; i < count; i++) {
            const WideMotion *theirs = &block->rows[other->first_row + i].jacobians[end % 2];
            WideDouble sum =
                u * TO_DOUBLE(theirs->spin.x) + v * TO_DOUBLE(theirs->spin.y) + w * TO_DOUBLE(theirs->spin.z);
            if (is_linear && row_is_linear(&other->layout, i))
                sum +=
                    x * TO_DOUBLE(theirs->linear.x) + y * TO_DOUBLE(theirs->linear.y) + z * TO_DOUBLE(theirs->linear.z);
            entries[base + other->first_row + i] += sum;
        }
        end = other->earlier[end % 2];
    }
}

static void assemble(const MechanismBlock *block)
{
    for (uint32_t i = 0; i < block->topology->entry_count; i++)
        block->matrix[i] = (WideDouble){0};
    joints_each (joint, block)
        for (uint32_t row = 0; row < joint->layout.row_count; row++)
            for (int side = 0; side < 2; side++)
                if (joint->is_movable[side])
                    couple_end(block, joint, row, side);
}

KERNEL Wide regularization(const MechanismBlock *block, uint32_t row)
{
    return block->topology_rows[row].may_be_redundant
               ? LOOP_COMPLIANCE * block->rows[row].inverse_mass + block->rows[row].blur
               : (Wide){0};
}

// While a row is worked out, it holds L D. An inactive row gets no pivot, and so no column.
static void factor_row(const MechanismBlock *block, uint32_t row)
{
    const TopologyRow *shapes = block->topology_rows;
    uint32_t first = shapes[row].first_column;
    const WideDouble *given = block->matrix + (shapes[row].entries + first);
    WideDouble *own = block->factor + (shapes[row].entries + first);
    for (uint32_t column = first; column < row; column++) {
        uint32_t from = maxu(first, shapes[column].first_column);
        const WideDouble *mine = own + (from - first), *theirs = block->factor + (shapes[column].entries + from);
        WideDouble sum = given[column - first];
        for (uint32_t i = 0; i < column - from; i++)
            sum -= mine[i] * theirs[i];
        own[column - first] = sum;
    }
    Wide softness = block->rows[row].softness;
    WideMask is_active = softness != INACTIVE;
    WideDouble pivot = given[row - first] +
                       TO_DOUBLE(wide_select(is_active, softness, block->rows[row].inverse_mass + 1)) +
                       TO_DOUBLE(regularization(block, row));
    for (uint32_t column = first; column < row; column++) {
        WideDouble scaled = own[column - first] * block->matrix_rows[column].inverse_pivot;
        pivot -= scaled * own[column - first];
        own[column - first] = scaled;
    }
    block->matrix_rows[row].inverse_pivot = TO_DOUBLE(wide_if(is_active, wide_splat(1))) / pivot;
}

// Replaces the rows' unknowns, a right-hand side, with the solution.
static void substitute(const MechanismBlock *block)
{
    uint32_t count = block->topology->row_count;
    MatrixRow *rows = block->matrix_rows;
    for (uint32_t row = 0; row < count; row++) {
        TopologyRow shape = block->topology_rows[row];
        WideDouble sum = rows[row].unknown;
        for (uint32_t column = shape.first_column; column < row; column++)
            sum -= block->factor[shape.entries + column] * rows[column].unknown;
        rows[row].unknown = sum;
    }
    for (uint32_t row = 0; row < count; row++)
        rows[row].unknown *= rows[row].inverse_pivot;
    for (uint32_t row = count; row-- > 0;) {
        TopologyRow shape = block->topology_rows[row];
        WideDouble solved = rows[row].unknown;
        for (uint32_t column = shape.first_column; column < row; column++)
            rows[column].unknown -= block->factor[shape.entries + column] * solved;
    }
}

static void remove_self_stress(const MechanismBlock *block, bool unloads_loops)
{
    MatrixRow *rows = block->matrix_rows;
    for (uint32_t row = 0; row < block->topology->row_count; row++) {
        rows[row].first_solution = rows[row].unknown;
        const TopologyRow *shape = &block->topology_rows[row];
        const MechanismRow *given = &block->rows[row];
        rows[row].unknown *= TO_DOUBLE(regularization(block, row)) +
                             TO_DOUBLE(shape->is_lock ? wide_positive(given->softness) : (Wide){0});
        if (unloads_loops && shape->may_be_redundant)
            rows[row].unknown += TO_DOUBLE(LOOP_COMPLIANCE * given->inverse_mass * block->impulses[row]);
    }
    substitute(block);
    for (uint32_t row = 0; row < block->topology->row_count; row++)
        rows[row].unknown = rows[row].first_solution - rows[row].unknown;
}

void PER_SET(solve_matrix)(const MechanismBlock *block, bool unloads_loops)
{
    uint32_t count = block->topology->row_count;
    MechanismHeader *header = block->header;
    if (header->assembled_rows < count) {
        assemble(block);
        header->factored_rows = 0;
    }
    for (uint32_t row = header->factored_rows; row < count; row++)
        factor_row(block, row);
    header->assembled_rows = header->factored_rows = count;

    for (uint32_t row = 0; row < count; row++)
        block->matrix_rows[row].unknown = TO_DOUBLE(block->rows[row].step);
    substitute(block);
    remove_self_stress(block, unloads_loops);
    for (uint32_t row = 0; row < count; row++)
        block->rows[row].step = __builtin_convertvector(block->matrix_rows[row].unknown, Wide);
}
