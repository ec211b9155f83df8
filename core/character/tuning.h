// The numbers that steer a character. Changing one changes results.
#pragma once

// In the air, a character lands on walkable ground unless it is leaving it faster than this (m/s).
#define LANDING_SPEED 0.1f

// A surface whose normal points up by less than this is a wall. A steeper slope than `max_slope` lies between.
#define WALL_NORMAL_Y 0.1f

// Ground is level if its normal points up by at least this: 2.6°.
#define LEVEL_NORMAL_Y 0.999f

// An obstacle is in the way if the walk goes into it by more than this share of its speed.
#define OBSTACLE_SHARE 0.01f

// A tilted or round dynamic body carries a character only if it has this many times the character's mass.
#define CARRYING_MASS_RATIO 4

// The distance, in slops, within which a shape cast's result is trusted to mean contact.
#define GROUND_SLOPS 4

// Three faces make a pit if each bears more than about this share of the weight, and so not by rounding alone.
#define LEAST_PIT_SHARE 1e-4f

// Loose ground that is more than this many times lighter than the character counts as only that light. It may be held
// by joints, and walking on it would be like wading.
#define LIGHTEST_GROUND_RATIO 8.0f
