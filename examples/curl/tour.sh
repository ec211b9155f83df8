#!/bin/sh
# Makes a world over HTTP, throws a ball in it, asks where it is, and ends the world.
# Usage: CAROM_ADMIN_TOKEN=TOKEN tour.sh [SERVER]
set -eu
token=${CAROM_ADMIN_TOKEN:?set it to the admin token that the server printed}
world=${1:-http://127.0.0.1:8080}/worlds/tour

call() {
    curl --silent --show-error --fail-with-body --write-out '\n' --header "Authorization: Bearer $token" "$@"
}

call --request PUT "$world" --data '{"bodies": [{"motion": "static", "shape": {"type": "plane"}}]}'
call "$world/commands" --data '{"op": "configure", "paused": true}'
call "$world/commands" --data '{"op": "spawn", "bodies": [
    {"name": "ball", "shape": {"type": "sphere", "radius": 0.5}, "position": [0, 1, 0], "velocity": [3, 10, 0]}]}'

# One second later it is 3 m along and, having risen 10 - 9.81 / 2 m, about 6.1 m up.
call "$world/commands" --data '{"op": "step", "ticks": 60}'
call "$world/commands" --data '{"op": "raycast", "origin": [3, 20, 0], "direction": [0, -1, 0], "max_distance": 50}'

# The world as a scene, which `carom serve` and `carom run` can read.
call "$world"
call --request DELETE "$world"
