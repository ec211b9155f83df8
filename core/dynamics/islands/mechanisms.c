#include "dynamics/islands/mechanisms.h"

#include "base/hash.h"

typedef struct {
    MechanismSet *set;
    IslandSet *island_set;
    const BodySet *bodies;
    const JointSet *joints;
    bool has_locks, has_loops, is_grounded; // of the group in hand
} MechanismSearch;

static void visit(MechanismSearch *search, uint32_t solver_body, uint32_t parent_edge)
{
    const SolverBody *visited = &search->island_set->solver_bodies.items[solver_body];
    search->set->members.items[solver_body].is_visited = true;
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
    search->has_locks = search->has_loops = search->is_grounded = false;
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
        array_push(&set->bodies, body);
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
static bool add_mechanism(const MechanismSearch *search, const uint32_t *edges, uint32_t count, bool is_split)
{
    MechanismSet *set = search->set;
    Mechanism mechanism = {.first_body = set->bodies.count, .first_joint = set->joints.count};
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
            set->bodies.count = mechanism.first_body;
            set->joints.count = mechanism.first_joint;
            return false;
        }
    }
    mechanism.topology = share_topology(set, topology);
    array_push(&set->mechanisms, mechanism);
    return true;
}

static bool is_knot(const Joint *joint)
{
    return joint->layout.type == CAROM_JOINT_BALL && joint->layout.row_count == 3 && !joint->layout.is_breakable;
}

static void add_group(MechanismSearch *search, uint32_t root)
{
    MechanismSet *set = search->set;
    if (!search->island_set->solver_bodies.items[root].is_jointed || set->members.items[root].is_visited)
        return;
    list_group(search, root);
    if (add_mechanism(search, set->group.items, set->group.count, false))
        return;
    array_each (const uint32_t, edge, &set->group) {
        array_push(&set->split_joints, *edge / 2);
        if (!is_knot(&search->joints->records.items[*edge / 2]))
            add_mechanism(search, edge, 1, true);
    }
}

static void search_mechanisms(MechanismSearch *search)
{
    MechanismSet *set = search->set;
    const IslandSet *island_set = search->island_set;
    set->mechanisms.count = set->bodies.count = set->joints.count = set->split_joints.count = set->topologies.count = 0;
    set->topology_joints.count = set->topology_rows.count = set->topology_bodies.count = set->attempts = 0;
    if (!set->outlines.count)
        return;
    hash_table_clear(&set->topology_table);
    array_resize(&set->members, island_set->solver_bodies.count);
    array_zero(&set->members);
    bitset_cover(&set->closes_loop, search->joints->records.count);
    bitset_cover(&set->listed, search->joints->records.count);
    array_zero(&set->listed);
    for (uint32_t root = 0; root < island_set->solver_bodies.count; root++)
        if (island_set->solver_bodies.items[root].is_grounded)
            add_group(search, root);
    for (uint32_t root = 0; root < island_set->solver_bodies.count; root++)
        add_group(search, root);
}

static uint32_t traits_of_end(const MechanismSearch *search, uint32_t body)
{
    uint32_t end = posed_end(search->island_set, body);
    if (end & IMMOVABLE)
        return 0;
    return 1 + 2U * search->island_set->solver_bodies.items[end].gyroscopic +
           4U * (body_lock(search->bodies, body) != 0);
}

// Brings the outlines up to date, and returns whether they were so already.
static bool update_outlines(const MechanismSearch *search)
{
    MechanismSet *set = search->set;
    const Edge *edges = search->joints->edges.items;
    uint32_t count = 0;
    bool is_same = true;
    bitset_each (index, &search->joints->awake) {
        const Joint *joint = &search->joints->records.items[index];
        JointOutline outline = {index,
                                {joint->a, joint->b},
                                {edges[(size_t)2 * index].next, edges[2 * index + 1].next},
                                joint->layout,
                                traits_of_end(search, joint->a) << 8 | traits_of_end(search, joint->b)};
        is_same = is_same && count < set->outlines.count &&
                  memcmp(&set->outlines.items[count], &outline, sizeof outline) == 0;
        if (count == set->outlines.count)
            array_push(&set->outlines, outline);
        else if (!is_same)
            set->outlines.items[count] = outline;
        count++;
    }
    is_same &= count == set->outlines.count;
    set->outlines.count = count;
    return is_same;
}

static void add_to_island(MechanismSet *set, Mechanism *mechanism, IslandSet *island_set)
{
    const Topology *topology = &set->topologies.items[mechanism->topology];
    uint32_t *ends = set->ends.items + mechanism->first_body;
    mechanism->half_kicks = !topology->is_split;
    for (uint32_t i = 0; i < topology->body_count; i++) {
        ends[i] = posed_end(island_set, set->bodies.items[mechanism->first_body + i]);
        if (ends[i] & IMMOVABLE)
            continue;
        mechanism->island = island_set->solver_bodies.items[ends[i]].island;
        mechanism->half_kicks &= !island_set->solver_bodies.items[ends[i]].touches;
    }
    for (uint32_t i = 0; i < topology->body_count && mechanism->half_kicks; i++)
        if (!(ends[i] & IMMOVABLE))
            island_set->solver_bodies.items[ends[i]].half_kicks = true;
    Island *island = &island_set->islands.items[mechanism->island];
    island->constraints += topology->joint_count;
    island->joints = maxu(island->joints, topology->joint_count);
}

static void add_split_joint(const MechanismSearch *search, uint32_t index, const TickSettings *tick)
{
    IslandSet *island_set = search->island_set;
    const Joint *joint = &search->joints->records.items[index];
    uint32_t a = posed_end(island_set, joint->a), b = posed_end(island_set, joint->b);
    Island *island = &island_set->islands.items[island_set->solver_bodies.items[minu(a, b)].island];
    if (is_knot(joint)) {
        array_push(&island_set->constraints, (IslandConstraint){a, b, index, CONSTRAINT_KNOT});
        island->constraints++;
    }
    float inverse_mass = body_traits_of(search->bodies, joint->a)->inverse_mass +
                         (joint->b == NONE ? 0 : body_traits_of(search->bodies, joint->b)->inverse_mass);
    island->load.joint_strain +=
        vec3_length(joint->force) * inverse_mass * base_compliance(tick, JOINT_OMEGA_H) / joint->frame_a.size;
    island->split_joints++;
}

void find_mechanisms(MechanismSet *set, IslandSet *island_set, const BodySet *bodies, const JointSet *joints,
                     const TickSettings *tick)
{
    MechanismSearch search = {.set = set, .island_set = island_set, .bodies = bodies, .joints = joints};
    bool was_whole = set->is_whole;
    set->is_whole = false; // for as long as a lack of memory could end the step
    if (!update_outlines(&search) || !was_whole)
        search_mechanisms(&search);
    set->is_whole = true;
    array_resize(&set->ends, set->bodies.count);
    array_each (Mechanism, mechanism, &set->mechanisms)
        add_to_island(set, mechanism, island_set);
    array_each (const uint32_t, index, &set->split_joints)
        add_split_joint(&search, *index, tick);
}

void mechanism_set_free(MechanismSet *set)
{
    array_free(&set->mechanisms);
    array_free(&set->ends);
    array_free(&set->bodies);
    array_free(&set->joints);
    array_free(&set->split_joints);
    array_free(&set->outlines);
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
    set->is_whole = false;
}
