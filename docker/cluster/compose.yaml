# Three servers behind HAProxy: CAROM_ADMIN_TOKEN=… docker compose -f docker/cluster/compose.yaml up --build
name: carom-cluster

x-server: &server
  build:
    context: ../..
    dockerfile: docker/Dockerfile
  environment:
    - CAROM_ADMIN_TOKEN=${CAROM_ADMIN_TOKEN:?all the servers need the same admin token}
    - CAROM_TRUST_PROXY=1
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
    - CAROM_MAX_SPAWNED
    - CAROM_STALL_TIMEOUT
    - CAROM_REWIND_MEMORY
    - CAROM_HISTORY_SIZE
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 16384
  restart: unless-stopped

services:
  a:
    <<: *server
    volumes: ["worlds-a:/data"]
  b:
    <<: *server
    volumes: ["worlds-b:/data"]
  c:
    <<: *server
    volumes: ["worlds-c:/data"]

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
  worlds-a:
  worlds-b:
  worlds-c:
