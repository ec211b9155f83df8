#!/usr/bin/env bash
# Proves, on a bare Debian root and with no Docker engine, what a new user does first. Needs root, buildah and
# debootstrap, and takes some minutes.
#   in_container.sh image    builds docker/Dockerfile, and sees the image serve, pass its health check and keep a world
#   in_container.sh readme   runs the README's two commands, ./dev serve and ./dev test, in a clone of this commit
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" 2>/dev/null; wait; rm -rf --one-file-system "$scratch"' EXIT

tool=(buildah --root "$scratch/storage" --runroot "$scratch/run" --storage-driver vfs)
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker

make_base() {
    debootstrap --variant=minbase "${DEBIAN_RELEASE:-bookworm}" "$scratch/debian" >"$scratch/debootstrap.log"
    rm "$scratch"/debian/var/cache/apt/archives/*.deb
    local base
    base=$("${tool[@]}" from scratch)
    "${tool[@]}" add --quiet "$base" "$scratch/debian" /
    # On a network with a certificate authority of its own, npm must trust it in there too.
    if [[ -f ${NODE_EXTRA_CA_CERTS:-} ]]; then
        "${tool[@]}" copy --quiet "$base" "$NODE_EXTRA_CA_CERTS" /etc/network-ca.pem
        "${tool[@]}" config --env NODE_EXTRA_CA_CERTS=/etc/network-ca.pem "$base"
    fi
    "${tool[@]}" commit --quiet --rm "$base" localhost/bare-debian
}

# Runs `buildah run ARGUMENT...` until it prints its address, and sets $port.
start_server() {
    "${tool[@]}" run "$@" >"$scratch/stdout" &
    server=$!
    until port=$(grep -oP '^listening on http://[^:]+:\K\d+' "$scratch/stdout"); do
        kill -0 "$server"
        sleep 1
    done
}

# buildah passes no signal on, so the server is found among its descendants.
stop_server() {
    local process=$server child
    while child=$(pgrep -n -P "$process"); do process=$child; done
    kill "$process"
    wait "$server"
    server=
}

ask() {
    curl -fsS -H 'Authorization: Bearer secret' "http://127.0.0.1:$port$1" "${@:2}"
}

expect() {
    [[ $2 == *"$1"* ]] || { echo "expected '$1' in: ${2:0:300}" >&2 && return 1; }
}

image() {
    "${tool[@]}" bud --pull-never --build-arg BASE=localhost/bare-debian -f "$root/docker/Dockerfile" -t carom "$root"
    "${tool[@]}" images
    local container
    container=$("${tool[@]}" from --pull-never carom)
    expect 10001 "$("${tool[@]}" run "$container" id -u)"
    install -d -o 10001 -g 10001 "$scratch/volume"
    local serve=(-v "$scratch/volume:/data" "$container" carom serve --host 127.0.0.1 --port 0 --admin-token secret)
    local health=("$container" carom-healthcheck)

    start_server "${serve[@]}"
    "${tool[@]}" run --env "CAROM_PORT=$port" "${health[@]}"
    expect '<html' "$(ask /)"
    ask /worlds/kept -X PUT -d '{"bodies": [{"name": "stone", "motion": "static", "shape": {"type": "plane"}}]}'
    stop_server
    if "${tool[@]}" run --env "CAROM_PORT=$port" "${health[@]}" 2>/dev/null; then
        echo "the health check passes with no server" >&2
        return 1
    fi

    start_server "${serve[@]}"
    expect stone "$(ask /worlds/kept)"
    stop_server
}

readme() {
    local container
    container=$("${tool[@]}" from --pull-never localhost/bare-debian)
    git clone --quiet "$root" "$("${tool[@]}" mount "$container")/carom"
    "${tool[@]}" config --workingdir /carom "$container"
    start_server "$container" ./dev serve --port 0 --admin-token secret
    expect playground "$(ask /worlds)"
    stop_server
    "${tool[@]}" run "$container" ./dev test
}

[[ $# == 1 && $1 =~ ^(image|readme)$ ]] || { echo "usage: $0 image|readme" >&2 && exit 2; }
make_base
"$1"
echo "$1: holds"
