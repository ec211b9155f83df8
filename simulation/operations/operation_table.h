// The table of operations. Each is a name, its keys, the role that it needs and a function.
#pragma once

#include <math.h>

#include "protocol/messages/reply.h"
#include "simulation/operations/operation.h"
#include "simulation/state/crowding.h"
#include "simulation/state/resolve.h"

enum { STEP_LIMIT = 100000, BATCH_LIMIT = 1000 };

// Even a full batch of velocity changes of this size, in m/s, cannot take a body past the core's speed limit.
#define SAFE_SPEED (SPEED_LIMIT / (2 * BATCH_LIMIT))

// Bits of OperationItem.given, which tell what keys a message has. The lower bits are the CAROM_SET_ flags.
enum {
    GIVEN_COLOR = CAROM_SET_TORQUE << 1,
    GIVEN_DATA = GIVEN_COLOR << 1,
    GIVEN_POINT = GIVEN_COLOR << 2,
    GIVEN_SPEED = GIVEN_COLOR << 3,
    GIVEN_PAUSED = GIVEN_COLOR << 4,
};

typedef struct OperationItem {
    int type; // an index into the table
    uint32_t given;
    EncodedValue seq;
    double time, every; // in a script
    Reference body, joint, soft;
    union {
        Fragment spawn;
        struct {
            carom_pose pose;
            carom_vector velocity, angular_velocity, force, torque;
            double walk[2];
            bool connected;
            Color color;
            EncodedValue data;
            carom_shape *shape;
            EncodedValue patch; // of all other keys
        } set;
        struct {
            struct OperationItem *items;
            size_t count;
        } batch;
        struct {
            carom_vector point, impulse, angular;
        } push; // impulse, grab, drag and pointer
        carom_explosion explosion;
        struct {
            carom_shape *shape;
            carom_pose from, to;
            carom_vector direction;
            double max_distance;
            double tick; // negative for the present
            uint32_t mask;
            Reference *ignore;
            size_t ignore_count;
            bool all, rigid_only;
        } query;
        struct {
            bool contacts, joints, defaults;
        } get;
        struct {
            EncodedValue patch;
            double speed;
            bool paused;
        } configure;
        struct {
            uint64_t ticks;
            bool scrub, with_edits;
        } clock; // step and rewind
        struct {
            const char *name;
            union {
                Input input;
                struct {
                    EncodedValue data;
                    const char *to, *team;
                };                 // send
                Identity identity; // join
                struct {
                    const char *reason;
                    double seconds;
                }; // kick
            };
        } player;
        double jump_speed;
        Rules rules;
        struct {
            const Value *state, *runtime;
        } patch;
        uint32_t subscription;
        View view;
    };
} OperationItem;

typedef struct {
    Simulation *simulation;
    Actor sender;
    Outcome *outcome;
    Writer *reply; // results go into its open map
    ConnectionChange *change;
    carom_error *error;
    bool has_snapshot;               // an enclosing batch will restore a snapshot on failure
    bool replayed;                   // it comes from a journal, and was allowed when it was new
    carom_work_budget *query_budget; // that all the queries of a message share; NULL for no limit
    double *placed_triangles;        // by the spawns of a message so far, with each copy; NULL for no limit
    Crowding *crowding;              // of the spawns of a message so far; NULL for no limit
} Application;

typedef struct {
    SchemaVariant variant;
    Role role;
    bool changes_world; // only then is it journalled, and the sender's access to its subject checked

    // NULL for `step` and `rewind`, which a history carries out. A failure must leave the world unchanged, unless
    // `needs_snapshot` returns true.
    bool (*apply)(const OperationItem *item, Application *application);

    // These may be NULL. `cannot_fail` must stay true after any other operations for which it is true, so that a batch
    // of them needs no snapshot. `start` sets defaults, and `check` checks what concerns several keys.
    bool (*needs_snapshot)(const OperationItem *item, const Application *application);
    bool (*cannot_fail)(const OperationItem *item, const Application *application);
    void (*start)(OperationItem *item);
    bool (*check)(SchemaReader *in, Value *map, OperationItem *item);
} OperationType;

extern const OperationType spawn_operation, remove_operation, set_operation, get_operation, batch_operation;
extern const OperationType jump_operation;
extern const OperationType impulse_operation, explode_operation, grab_operation, drag_operation, release_operation;
extern const OperationType raycast_operation, sweep_operation, overlap_operation, closest_operation;
extern const OperationType subscribe_operation, ping_operation, pointer_operation, view_operation;
extern const OperationType configure_operation, step_operation, reset_operation, rewind_operation;
extern const OperationType input_operation, send_operation, join_operation, leave_operation, kick_operation;
extern const OperationType set_rules_operation, set_state_operation, get_state_operation;

extern const Schema operation_schema, script_schema; // OperationItem

#define OPERATION_AT(member) offsetof(OperationItem, member)
#define BODY_KEY ROW("body", &reference_key, OPERATION_AT(body), .help = "A body's name or id.")
#define JOINT_KEY ROW("joint", &reference_key, OPERATION_AT(joint), .help = "A joint's name or id.")
#define SOFT_KEY ROW("soft", &reference_key, OPERATION_AT(soft), .help = "A soft body's name or id.")

const OperationType *type_of(const OperationItem *item);

// NULL if there is none.
const OperationType *operation_type_named(const char *name);

// The table by index, with NULL after the last.
const OperationType *operation_type_at(size_t index);
size_t operation_index(const OperationType *type);

bool operation_item_changes_world(const OperationItem *item);

// Applies it whole or not at all, and on success writes its whole reply.
bool operation_item_apply(const OperationItem *item, Application *application);

// Checks that it names exactly one body, joint or soft body.
bool check_one_subject(SchemaReader *in, Value *map, OperationItem *item);

// Finds the body, joint or soft body that it names, and if it changes the world checks the sender's access.
bool resolve_subject(const OperationItem *item, const Application *application, carom_id *id);

// The sender, with the role that its access is checked by.
Actor rights_of(const Application *application);

// Claims bytes of the host's total size. The script and a journal are not held to it, as other worlds decide how much
// of it is left, and they must run the same every time.
bool claim_size(const Application *application, uint64_t bytes, const char *key);

// Counts a shape's triangles, once for each copy, against the limit on what one message from a player may place.
bool place_triangles(const Application *application, const carom_shape *shape, double copies);

static inline bool is_within(carom_vector vector, double limit)
{
    return fabs(vector.x) <= limit && fabs(vector.y) <= limit && fabs(vector.z) <= limit;
}
