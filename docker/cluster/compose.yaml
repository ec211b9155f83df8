# Three servers and three NATS nodes, behind HAProxy:
# CAROM_ADMIN_TOKEN=… docker compose -f docker/cluster/compose.yaml up --build
name: carom-cluster

x-server: &server
  build:
    context: ../..
    dockerfile: docker/Dockerfile
  environment:
    - CAROM_ADMIN_TOKEN=${CAROM_ADMIN_TOKEN:?all the servers need the same admin token}
    - CAROM_NATS=nats://nats-a:4222,nats://nats-b:4222,nats://nats-c:4222
    - CAROM_DATA=
    - CAROM_TRUST_PROXY=1
    - CAROM_TICKET_SECRET
    - CAROM_PLAY_TOKEN
    - CAROM_VIEW_TOKEN
    - CAROM_ALLOW_ORIGIN
    - CAROM_ALLOW_HOST
    - CAROM_THREADS
    - CAROM_LOG_LEVEL
    - CAROM_MAX_MESSAGE_SIZE
    - CAROM_MAX_OPERATIONS_PER_SECOND
    - CAROM_MAX_CONNECTIONS
    - CAROM_MAX_CONNECTIONS_PER_ADDRESS
    - CAROM_MAX_WORLDS
    - CAROM_MAX_BODIES
    - CAROM_MAX_TRIANGLES
    - CAROM_MAX_SOFT_POINTS
    - CAROM_MAX_WORLD_SIZE
    - CAROM_MAX_TOTAL_SIZE
    - CAROM_MAX_SPAWNED
    - CAROM_STALL_TIMEOUT
    - CAROM_REWIND_MEMORY
    - CAROM_HISTORY_SIZE
  depends_on: [nats-a, nats-b, nats-c]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 16384
  restart: unless-stopped

x-nats: &nats
  image: docker.io/library/nats:2.10
  command: [--config, /etc/nats/nats.conf]
  restart: unless-stopped

services:
  a: *server
  b: *server
  c: *server

  nats-a:
    <<: *nats
    environment: [NATS_NAME=a]
    volumes: ["nats-a:/data", "./nats.conf:/etc/nats/nats.conf:ro"]
  nats-b:
    <<: *nats
    environment: [NATS_NAME=b]
    volumes: ["nats-b:/data", "./nats.conf:/etc/nats/nats.conf:ro"]
  nats-c:
    <<: *nats
    environment: [NATS_NAME=c]
    volumes: ["nats-c:/data", "./nats.conf:/etc/nats/nats.conf:ro"]

  proxy:
    image: docker.io/library/haproxy:2.6
    depends_on: [a, b, c]
    ports:
      - "${CAROM_PUBLISH:-127.0.0.1:8080}:8080"
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ulimits:
      nofile: 65536
    restart: unless-stopped

volumes:
  nats-a:
  nats-b:
  nats-c:
