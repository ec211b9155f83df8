#include "dynamics/islands/mechanisms.h"

#include "base/hash.h"

typedef struct {
    MechanismSet *set;
    IslandSet *island_set;
    const BodySet *bodies;
    const JointSet *joints;
    bool touches, has_locks, has_loops, is_grounded; // of the group in hand
} MechanismSearch;

static void visit(MechanismSearch *search, uint32_t solver_body, uint32_t parent_edge)
{
    const SolverBody *visited = &search->island_set->solver_bodies.items[solver_body];
    search->set->members.items[solver_body].is_visited = true;
    search->touches |= visited->touches;
    search->has_locks |= body_lock(search->bodies, visited->body) != 0;
    array_push(&search->set->stack,
               (SearchFrame){visited->body, search->bodies->adjacency.items[visited->body].first_joint, parent_edge});
}

// Lists the joints of a body whose descendants are done, with the one to its parent last. The immovable bodies count as
// one, so every joint to them but the first closes a loop.
static void finish_body(MechanismSearch *search, SearchFrame frame)
{
    MechanismSet *set = search->set;
    edges_each (at, &search->joints->edges, search->bodies->adjacency.items[frame.body].first_joint) {
        if (bitset_has(&set->listed, at / 2) || at == frame.parent_edge)
            continue;
        bool grounds = posed_end(search->island_set, joint_partner(search->joints, at)) & IMMOVABLE;
        bitset_put(&set->closes_loop, at / 2, !grounds || search->is_grounded);
        search->has_loops |= !grounds || search->is_grounded;
        search->is_grounded |= grounds;
        bitset_add(&set->listed, at / 2);
        array_push(&set->group, at);
    }
    if (frame.parent_edge != NONE) {
        bitset_remove(&set->closes_loop, frame.parent_edge / 2);
        bitset_add(&set->listed, frame.parent_edge / 2);
        array_push(&set->group, frame.parent_edge);
    }
}

static void list_group(MechanismSearch *search, uint32_t root)
{
    MechanismSet *set = search->set;
    set->group.count = 0;
    search->touches = search->has_locks = search->has_loops = search->is_grounded = false;
    visit(search, root, NONE);
    while (set->stack.count) {
        SearchFrame *frame = &set->stack.items[set->stack.count - 1];
        uint32_t at = frame->edge;
        if (at == NONE) {
            finish_body(search, array_pop(&set->stack));
            continue;
        }
        frame->edge = search->joints->edges.items[at].next;
        uint32_t end = posed_end(search->island_set, joint_partner(search->joints, at));
        if (!(end & IMMOVABLE) && !set->members.items[end].is_visited)
            visit(search, end, at ^ 1);
    }
}

// Numbers one end of the joint that is being added to the topology.
static void add_end(const MechanismSearch *search, Topology *topology, TopologyJoint *joint, int side, uint32_t body)
{
    MechanismSet *set = search->set;
    uint32_t end = posed_end(search->island_set, body);
    MechanismMember unshared = {.mechanism = NONE}, *member = end & IMMOVABLE ? &unshared : &set->members.items[end];
    if (member->mechanism != set->attempts) {
        *member = (MechanismMember){topology->body_count++, set->attempts, NONE, topology->row_count, true};
        array_push(&set->ends, end);
    }
    joint->bodies[side] = member->local;
    joint->earlier[side] = member->last_end;
    joint->first_column = minu(joint->first_column, member->first_row);
    joint->is_movable[side] = !(end & IMMOVABLE);
    joint->is_gyroscopic[side] = !(end & IMMOVABLE) && search->island_set->solver_bodies.items[end].gyroscopic;
    member->last_end = 2 * topology->joint_count + (uint32_t)side;
}

// The multiplications that eliminating the last joint's rows takes.
static uint64_t factor_work(const TopologyJoint *first, const TopologyJoint *last)
{
    uint64_t work = 0;
    for (const TopologyJoint *other = last; other >= first && other->first_row >= last->first_column; other--)
        work += (uint64_t)other->layout.row_count * (other->first_row - maxu(other->first_column, last->first_column));
    return work * last->layout.row_count;
}

static void lay_out_matrix(MechanismSet *set, Topology *topology)
{
    topology->first_row = set->topology_rows.count;
    topology->first_body = set->topology_bodies.count;
    array_resize(&set->topology_bodies, topology->first_body + topology->body_count);
    for (uint32_t i = 0; i < topology->joint_count; i++) {
        const TopologyJoint *joint = &set->topology_joints.items[topology->first_joint + i];
        for (int side = 0; side < 2; side++)
            set->topology_bodies.items[topology->first_body + joint->bodies[side]] =
                (TopologyBody){joint->is_movable[side], joint->is_gyroscopic[side],
                               side == joint->child_side && joint->earlier[side] == NONE};
        for (uint32_t row = 0; row < joint->layout.row_count; row++) {
            array_push(&set->topology_rows,
                       (TopologyRow){joint->first_column, topology->entry_count - joint->first_column,
                                     joint->layout.rows[row].role == ROLE_LOCK,
                                     joint->may_be_redundant && joint->layout.rows[row].role == ROLE_LOCK});
            topology->has_loops |= joint->may_be_redundant;
            topology->entry_count += joint->first_row + row + 1 - joint->first_column;
            topology->has_bounds |= row >= joint->equations;
        }
    }
}

static bool is_same_topology(const MechanismSet *set, uint32_t index, const Topology *topology)
{
    const Topology *known = &set->topologies.items[index];
    return known->joint_count == topology->joint_count &&
           memcmp((const char *)&set->topology_joints.items[known->first_joint],
                  (const char *)&set->topology_joints.items[topology->first_joint],
                  topology->joint_count * sizeof(TopologyJoint)) == 0;
}

static uint32_t find_topology(MechanismSet *set, const Topology *topology, uint64_t *hash)
{
    uint32_t latest = set->mechanisms.count ? set->mechanisms.items[set->mechanisms.count - 1].topology : NONE;
    if (latest != NONE && is_same_topology(set, latest, topology))
        return latest;
    *hash =
        hash_of(0, &set->topology_joints.items[topology->first_joint], topology->joint_count * sizeof(TopologyJoint));
    hash_table_each (index, &set->topology_table, *hash)
        if (is_same_topology(set, index, topology))
            return index;
    return NONE;
}

// Keeps the topology whose joints were added last, unless there is one like it. Returns the index of either.
static uint32_t share_topology(MechanismSet *set, Topology topology)
{
    uint64_t hash = 0;
    uint32_t index = find_topology(set, &topology, &hash);
    if (index != NONE) {
        set->topology_joints.count = topology.first_joint;
        return index;
    }
    lay_out_matrix(set, &topology);
    hash_table_add(&set->topology_table, hash, set->topologies.count);
    array_push(&set->topologies, topology);
    return set->topologies.count - 1;
}

// Makes one mechanism of the joints. Returns false, and adds nothing, if it would take too much work to factorise.
static bool add_mechanism(const MechanismSearch *search, const uint32_t *edges, uint32_t count, uint32_t island,
                          bool is_split)
{
    MechanismSet *set = search->set;
    Mechanism mechanism = {.island = island,
                           .first_body = set->ends.count,
                           .first_joint = set->joints.count,
                           .half_kicks = !is_split && !search->touches};
    Topology topology = {.first_joint = set->topology_joints.count, .is_split = is_split};
    uint64_t work = 0;
    set->attempts++;
    for (; topology.joint_count < count; topology.joint_count++) {
        uint32_t index = edges[topology.joint_count] / 2;
        const Joint *record = &search->joints->records.items[index];
        bool may_be_redundant = search->has_locks || (!is_split && bitset_has(&set->closes_loop, index));
        TopologyJoint *joint = array_add(&set->topology_joints);
        *joint = (TopologyJoint){.layout = record->layout,
                                 .first_row = topology.row_count,
                                 .first_column = topology.row_count,
                                 .may_be_redundant = may_be_redundant,
                                 .child_side = edges[topology.joint_count] % 2};
        while (joint->equations < joint->layout.row_count && !joint->layout.is_breakable &&
               joint->layout.rows[joint->equations].role == ROLE_LOCK)
            joint->equations++;
        add_end(search, &topology, joint, 0, record->a);
        add_end(search, &topology, joint, 1, record->b);
        array_push(&set->joints, index);
        topology.row_count += record->layout.row_count;
        if (search->has_loops || search->has_locks)
            work += factor_work(&set->topology_joints.items[topology.first_joint], joint);
        if (work > FREE_FACTOR_WORK + (uint64_t)MAX_FACTOR_WORK_A_ROW * topology.row_count) {
            set->topology_joints.count = topology.first_joint;
            set->ends.count = mechanism.first_body;
            set->joints.count = mechanism.first_joint;
            return false;
        }
    }
    mechanism.topology = share_topology(set, topology);
    array_push(&set->mechanisms, mechanism);
    search->island_set->islands.items[island].constraints += count;
    search->island_set->islands.items[island].joints = maxu(search->island_set->islands.items[island].joints, count);
    for (uint32_t i = mechanism.first_body; i < set->ends.count && mechanism.half_kicks; i++)
        if (!(set->ends.items[i] & IMMOVABLE))
            search->island_set->solver_bodies.items[set->ends.items[i]].half_kicks = true;
    return true;
}

static void split_group(const MechanismSearch *search, uint32_t island_index, const TickSettings *tick)
{
    Island *island = &search->island_set->islands.items[island_index];
    array_each (const uint32_t, index, &search->set->group) {
        const Joint *joint = &search->joints->records.items[*index / 2];
        if (joint->layout.type == CAROM_JOINT_BALL && joint->layout.row_count == 3 && !joint->layout.is_breakable) {
            array_push(&search->island_set->constraints,
                       (IslandConstraint){posed_end(search->island_set, joint->a),
                                          posed_end(search->island_set, joint->b), *index / 2, CONSTRAINT_KNOT});
            island->constraints++;
        } else {
            add_mechanism(search, index, 1, island_index, true);
        }
        float inverse_mass = body_traits_of(search->bodies, joint->a)->inverse_mass +
                             (joint->b == NONE ? 0 : body_traits_of(search->bodies, joint->b)->inverse_mass);
        island->load.joint_strain +=
            vec3_length(joint->force) * inverse_mass * base_compliance(tick, JOINT_OMEGA_H) / joint->frame_a.size;
        island->split_joints++;
    }
}

static void add_group(MechanismSearch *search, uint32_t root, const TickSettings *tick)
{
    MechanismSet *set = search->set;
    const SolverBody *solver_body = &search->island_set->solver_bodies.items[root];
    if (!solver_body->is_jointed || set->members.items[root].is_visited)
        return;
    list_group(search, root);
    if (!add_mechanism(search, set->group.items, set->group.count, solver_body->island, false))
        split_group(search, solver_body->island, tick);
}

void find_mechanisms(MechanismSet *set, IslandSet *island_set, const BodySet *bodies, const JointSet *joints,
                     const TickSettings *tick)
{
    set->mechanisms.count = set->ends.count = set->joints.count = set->topologies.count = 0;
    set->topology_joints.count = set->topology_rows.count = set->topology_bodies.count = set->attempts = 0;
    if (joints->records.count == joints->free_slots.count)
        return;
    hash_table_clear(&set->topology_table);
    array_resize(&set->members, island_set->solver_bodies.count);
    array_zero(&set->members);
    bitset_cover(&set->closes_loop, joints->records.count);
    bitset_cover(&set->listed, joints->records.count);
    array_zero(&set->listed);
    MechanismSearch search = {.set = set, .island_set = island_set, .bodies = bodies, .joints = joints};
    for (uint32_t root = 0; root < island_set->solver_bodies.count; root++)
        if (island_set->solver_bodies.items[root].is_grounded)
            add_group(&search, root, tick);
    for (uint32_t root = 0; root < island_set->solver_bodies.count; root++)
        add_group(&search, root, tick);
}

void mechanism_set_free(MechanismSet *set)
{
    array_free(&set->mechanisms);
    array_free(&set->ends);
    array_free(&set->joints);
    array_free(&set->topologies);
    array_free(&set->topology_joints);
    array_free(&set->topology_rows);
    array_free(&set->topology_bodies);
    hash_table_free(&set->topology_table);
    array_free(&set->members);
    array_free(&set->stack);
    array_free(&set->group);
    array_free(&set->listed);
    array_free(&set->closes_loop);
}
