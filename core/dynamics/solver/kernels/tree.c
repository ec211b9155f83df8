// Solves (J M⁻¹ Jᵀ + softness) Δλ = b for a mechanism with no loops, in time linear in its joints (Baraff, "Linear-time
// dynamics using Lagrange multipliers", 1996).
//
// The joints come leaves first. Each has a child, whose inertia I takes in all that hangs from it, and a parent. With
// the Jacobians J_c and J_p for those two, and the impulse p that the child gets from below,
//
//   K = J_c I⁻¹ J_cᵀ + softness,   Δλ = K⁻¹ (b - J_c I⁻¹ p - J_p Δv_p),
//
// so the parent's inertia gains J_pᵀ K⁻¹ J_p. Neither I nor K is ever formed. Their L D Lᵀ factors are built from the
// rows themselves, which loses only the square root of the mass ratio to rounding, and so floats are enough.
#include "dynamics/solver/kernels/mechanism_block.h"

#define each_of_six(i) unrolled_for (int i = 0; (i) < 6; (i)++)
#define BELOW(row, column) ((row) * ((row)-1) / 2 + (column))

KERNEL Wide dot(const Six *one, const Six *other)
{
    return (one->at[0] * other->at[0] + one->at[1] * other->at[1]) +
           (one->at[2] * other->at[2] + one->at[3] * other->at[3]) +
           (one->at[4] * other->at[4] + one->at[5] * other->at[5]);
}

KERNEL void add_scaled(Six *sum, const Six *term, Wide factor)
{
    each_of_six (i)
        sum->at[i] += term->at[i] * factor;
}

KERNEL Six multiply(const Six *one, const Six *other)
{
    Six product;
    each_of_six (i)
        product.at[i] = one->at[i] * other->at[i];
    return product;
}

KERNEL Six jacobian_of(const MechanismRow *row, int side, bool is_linear)
{
    Wide3 linear = is_linear ? row->jacobians[side].linear : (Wide3){0}, spin = row->jacobians[side].spin;
    return (Six){{linear.x, linear.y, linear.z, spin.x, spin.y, spin.z}};
}

// x = L⁻¹ x.
KERNEL void substitute_down(const TreeBody *body, Six *x)
{
    each_of_six (row)
        unrolled_for (int column = 0; column < row; column++)
            x->at[row] -= body->lower[BELOW(row, column)] * x->at[column];
}

// x = L⁻ᵀ x.
KERNEL void substitute_up(const TreeBody *body, Six *x)
{
    unrolled_for (int row = 5; row > 0; row--)
        unrolled_for (int column = 0; column < row; column++)
            x->at[column] -= body->lower[BELOW(row, column)] * x->at[row];
}

// I += x xᵀ / t (Gill, Golub, Murray and Saunders, 1974, method C2). Each column adds to t, so no division waits for
// another. Where x is 0 and t is 1, it changes no bit.
KERNEL void add_inertia(TreeBody *body, Six x, Wide t)
{
    each_of_six (column) {
        Wide part = x.at[column], weighted = part * body->inverse_pivots.at[column], before = t;
        t += weighted * part;
        Wide inverse = 1 / t;
        body->inverse_pivots.at[column] *= before * inverse;
        weighted *= inverse;
        unrolled_for (int row = column + 1; row < 6; row++) {
            x.at[row] -= part * body->lower[BELOW(row, column)];
            body->lower[BELOW(row, column)] += weighted * x.at[row];
        }
    }
}

static void start_inertias(const MechanismBlock *block)
{
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        if (!block->topology_bodies[i].is_movable || !block->tree_bodies[i].has_changed)
            continue;
        TreeBody *body = &block->tree_bodies[i];
        Wide linear = block->bodies[i].inverse_mass.x * block->bodies[i].linear_response,
             spin = block->bodies[i].spin_response;
        body->inverse_pivots = (Six){{linear, linear, linear, spin, spin, spin}};
        if (block->topology_bodies[i].is_leaf)
            continue;
        unrolled_for (int k = 0; k < BELOW(6, 0); k++)
            body->lower[k] = (Wide){0};
    }
}

// Factors K by modified Gram-Schmidt on the rows of J_c, and carries J_p along. The drives come last, and are soft: for
// them a row's products are those that it had after the rigid rows were taken out.
static void factor_joint(const MechanismBlock *block, const TopologyJoint *joint)
{
    int side = joint->child_side;
    const TreeBody *child = &block->tree_bodies[joint->bodies[side]];
    TreeRow *rows = block->tree_rows + joint->first_row;
    Six weighted[MAX_JOINT_ROWS];
    for (uint32_t i = 0; i < joint->layout.row_count; i++) {
        const MechanismRow *row = &block->rows[joint->first_row + i];
        WideMask is_active = row->softness != INACTIVE;
        rows[i].is_used = any(is_active);
        if (!rows[i].is_used)
            continue;
        bool is_linear = row_is_linear(&joint->layout, i);
        Six of_child = jacobian_of(row, side, is_linear), of_parent = jacobian_of(row, !side, is_linear);
        if (!block->topology_bodies[joint->bodies[side]].is_leaf)
            substitute_down(child, &of_child);
        Six rigid = of_child;
        for (uint32_t k = 0; k < i; k++) {
            if (!rows[k].is_used)
                continue;
            Wide share = rows[i].lower[k] = dot(&rigid, &weighted[k]) * rows[k].inverse_pivot;
            add_scaled(&of_child, &rows[k].of_child, -share);
            add_scaled(&of_parent, &rows[k].of_parent, -share);
            if (joint->layout.rows[k].role != ROLE_DRIVE)
                rigid = of_child;
        }
        weighted[i] = multiply(&of_child, &child->inverse_pivots);
        Wide pivot = wide_positive(dot(&rigid, &weighted[i])) + row->softness;
        pivot = wide_select(is_active, wide_max(pivot, wide_splat(FLT_MIN)), wide_splat(1));
        rows[i].inverse_pivot = wide_if(is_active, 1 / pivot);
        rows[i].of_child = of_child;
        rows[i].of_parent = of_parent;
        rows[i].pivot = pivot;
    }
}

static void carry_to_parent(const MechanismBlock *block, const TopologyJoint *joint, TreeBody *parent)
{
    const TreeRow *rows = block->tree_rows + joint->first_row;
    for (const TreeRow *row = rows; row < rows + joint->layout.row_count; row++) {
        if (!row->is_used)
            continue;
        Six carried;
        each_of_six (k)
            carried.at[k] = wide_if(row->inverse_pivot > 0, row->of_parent.at[k]);
        add_inertia(parent, carried, row->pivot);
    }
}

// A limit that comes or goes changes only the factors between its joint and the root.
static void factor_tree(const MechanismBlock *block, bool is_new)
{
    for (uint32_t i = 0; i < block->topology->body_count; i++)
        block->tree_bodies[i].has_changed = is_new;
    joints_each (joint, block) {
        data_of(block, joint)->has_changed |= block->tree_bodies[joint->bodies[joint->child_side]].has_changed;
        block->tree_bodies[joint->bodies[!joint->child_side]].has_changed |= data_of(block, joint)->has_changed;
    }
    start_inertias(block);
    joints_each (joint, block) {
        TreeBody *parent = &block->tree_bodies[joint->bodies[!joint->child_side]];
        if (data_of(block, joint)->has_changed)
            factor_joint(block, joint);
        if (parent->has_changed && joint->is_movable[!joint->child_side])
            carry_to_parent(block, joint, parent);
        data_of(block, joint)->has_changed = false;
    }
}

// Replaces the body's impulse p with D⁻¹ L⁻¹ p.
KERNEL void absorb_impulse(TreeBody *body)
{
    Six impulse = body->unknown;
    substitute_down(body, &impulse);
    body->unknown = multiply(&impulse, &body->inverse_pivots);
}

static void pass_inwards(const MechanismBlock *block, const TopologyJoint *joint)
{
    TreeBody *child = &block->tree_bodies[joint->bodies[joint->child_side]],
             *parent = &block->tree_bodies[joint->bodies[!joint->child_side]];
    bool is_leaf = block->topology_bodies[joint->bodies[joint->child_side]].is_leaf;
    TreeRow *rows = block->tree_rows + joint->first_row;
    Wide given[MAX_JOINT_ROWS];
    if (!is_leaf)
        absorb_impulse(child);
    Six impulse = parent->unknown;
    for (uint32_t i = 0; i < joint->layout.row_count; i++) {
        if (!rows[i].is_used)
            continue;
        Wide sum = block->rows[joint->first_row + i].step;
        for (uint32_t k = 0; k < i; k++)
            if (rows[k].is_used)
                sum -= rows[i].lower[k] * given[k];
        given[i] = sum;
        rows[i].unknown = is_leaf ? sum : sum - dot(&rows[i].of_child, &child->unknown);
        add_scaled(&impulse, &rows[i].of_parent, rows[i].unknown * rows[i].inverse_pivot);
    }
    if (joint->is_movable[!joint->child_side])
        parent->unknown = impulse;
}

// The parent's unknown is its Δv by now, and the child's becomes so.
static void pass_outwards(const MechanismBlock *block, const TopologyJoint *joint)
{
    TreeBody *child = &block->tree_bodies[joint->bodies[joint->child_side]];
    const Six *moved = &block->tree_bodies[joint->bodies[!joint->child_side]].unknown;
    bool is_leaf = block->topology_bodies[joint->bodies[joint->child_side]].is_leaf;
    const TreeRow *rows = block->tree_rows + joint->first_row;
    MechanismRow *results = block->rows + joint->first_row;
    Six impulse = {0};
    for (uint32_t i = joint->layout.row_count; i-- > 0;) {
        if (!rows[i].is_used)
            continue;
        Wide step = (rows[i].unknown - dot(&rows[i].of_parent, moved)) * rows[i].inverse_pivot;
        if (!is_leaf)
            add_scaled(&impulse, &rows[i].of_child, step);
        for (uint32_t k = i + 1; k < joint->layout.row_count; k++)
            if (rows[k].is_used)
                step -= rows[k].lower[i] * results[k].step;
        results[i].step = step;
    }
    if (is_leaf)
        return;
    Six change = multiply(&impulse, &child->inverse_pivots);
    add_scaled(&change, &child->unknown, wide_splat(1));
    substitute_up(child, &change);
    child->unknown = change;
}

void PER_SET(solve_tree)(const MechanismBlock *block)
{
    const Topology *topology = block->topology;
    if (minu(block->header->assembled_rows, block->header->factored_rows) < topology->row_count) {
        factor_tree(block, block->header->assembled_rows == 0);
        block->header->assembled_rows = block->header->factored_rows = topology->row_count;
    }
    for (uint32_t i = 0; i < topology->body_count; i++)
        if (!block->topology_bodies[i].is_leaf)
            block->tree_bodies[i].unknown = (Six){0};
    joints_each (joint, block)
        pass_inwards(block, joint);
    const TopologyJoint *last = block->topology_joints + topology->joint_count - 1;
    if (last->is_movable[!last->child_side]) {
        TreeBody *root = &block->tree_bodies[last->bodies[!last->child_side]];
        absorb_impulse(root);
        substitute_up(root, &root->unknown);
    }
    for (uint32_t i = topology->joint_count; i-- > 0;)
        pass_outwards(block, &block->topology_joints[i]);
}
