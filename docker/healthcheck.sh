#!/bin/bash
# Asks the server in this container for /healthz. Bash's own sockets spare the image an HTTP client.
set -e
port=${CAROM_PORT:-8080}
# Kubernetes sets the variable to a service's address, which the server ignores too.
[[ $port != *://* ]] || port=8080
exec 3<>"/dev/tcp/127.0.0.1/$port"
# Bash speaks no TLS: a server with a certificate is healthy if it takes the connection.
[[ -z ${CAROM_CERT:-} ]] || exit 0
printf 'GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
read -r -t 4 _ status _ <&3
[[ $status == 200 ]]
