// Carom's physics as a library. Units are SI and radians; y is up and the axes are right-handed.
#ifndef CAROM_CAROM_H
#define CAROM_CAROM_H

#include "carom/body.h"
#include "carom/event.h"
#include "carom/joint.h"
#include "carom/mesh.h"
#include "carom/query.h"
#include "carom/shape.h"
#include "carom/snapshot.h"
#include "carom/soft.h"
#include "carom/tree.h"
#include "carom/types.h"
#include "carom/world.h"

#endif
