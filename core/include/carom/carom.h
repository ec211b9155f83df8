// Carom's physics as a library. Units are SI and radians; y is up and the axes are right-handed.
//
// Start each definition from its carom_*_defaults(): later releases add members to structs and values to enums, at
// their ends. Values are checked, and so are the pointers in a definition. A pointer argument may be NULL only where
// its comment says so, for a list with a capacity of 0, or to be destroyed or released.
#ifndef CAROM_CAROM_H
#define CAROM_CAROM_H

#include "carom/body.h"
#include "carom/draw.h"
#include "carom/event.h"
#include "carom/host.h"
#include "carom/input.h"
#include "carom/joint.h"
#include "carom/mesh.h"
#include "carom/query.h"
#include "carom/shape.h"
#include "carom/snapshot.h"
#include "carom/soft.h"
#include "carom/tree.h"
#include "carom/types.h"
#include "carom/vehicle.h"
#include "carom/world.h"

#endif
