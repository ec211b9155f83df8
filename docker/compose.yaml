# One server, with its worlds in a volume: docker compose -f docker/compose.yaml up --build
name: carom

services:
  carom:
    image: carom
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - "${CAROM_PUBLISH:-127.0.0.1:8080}:8080"
    # Passed on when set. With no admin token the server makes one up, and prints it.
    environment:
      - CAROM_ADMIN_TOKEN
      - CAROM_PLAY_TOKEN
      - CAROM_VIEW_TOKEN
      - CAROM_TICKET_SECRET
      - CAROM_ALLOW_ORIGIN
      - CAROM_ALLOW_HOST
      - CAROM_TRUST_PROXY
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
    volumes:
      - worlds:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Room for --max-connections, whatever the engine's own default is.
    ulimits:
      nofile: 16384
    restart: unless-stopped

volumes:
  worlds:
