// Interest management: which things the viewers of one perspective know of. It runs on the world's worker.
#pragma once

#include "server/replication/motion_log.h"
#include "simulation/state/sight.h"
#include "simulation/state/view.h"

// What a work item did that may change what anybody knows of. The lists are sets.
typedef struct {
    IdList things;   // that came, went, were teleported, or were shown or hidden; with what is tied to them
    IdList restated; // that must be described afresh
    IdList players;  // who came, went or changed teams
} Stirred;

Stirred stirred_by(const Simulation *simulation, const Outcome *outcome);
void stirred_free(Stirred *stirred);

// Start with a `seed`, and the rest zeroed.
typedef struct {
    Actor actor;
    View view;
    IdList known;        // a set
    IdList far;          // a set of moving things, known or not, that may be sent less often
    IdList moved;        // a set of known things, that the last update found to have moved
    IdList near;         // those that were not far, when it last followed all
    bool has_far_motion; // then
    carom_id followed;   // the body at its centre, or 0
    double radius;       // m; infinite if it has none
    bool has_center;     // with a radius and no centre, it knows of nothing
    carom_vector center; // now
    carom_vector surveyed_from;
    double free_travel; // m from there, before the next survey
    uint64_t seed;
    double survey_at, glance_at; // the times of the next searches for all that is near, and for what moves there
    uint64_t read_stamp, near_stamp, survey_stamp, glance_stamp; // of the motion log
} Interest;

// What an update found. Each list is a set, and a restated thing is in both.
typedef struct {
    IdList left, entered;
} InterestChange;

// Takes the actor and the view as they are now.
void interest_aim(Interest *interest, Actor actor, View view);

// How far an update follows motion. It always takes in what was stirred.
typedef enum {
    FOLLOW_NOTHING,
    FOLLOW_NEAR, // the near things that were moving at the last update that followed all
    FOLLOW_ALL,
} MotionScope;

InterestChange interest_update(Interest *interest, const Simulation *simulation, const Stirred *stirred,
                               const MotionLog *log, MotionScope scope, double now);

// Whether the point is no farther than things that it knows of may be.
bool interest_reaches(const Interest *interest, carom_vector point);

void interest_change_free(InterestChange *change);
void interest_free(Interest *interest);
