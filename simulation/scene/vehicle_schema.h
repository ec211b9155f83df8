// The keys of a vehicle and its wheels.
#pragma once

#include "carom/vehicle.h"
#include "protocol/schema/schema.h"

extern const Schema vehicle_schema; // carom_vehicle_def
