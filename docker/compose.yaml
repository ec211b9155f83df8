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
    # Passed on when set. With no admin token the server makes one up, and logs it.
    environment:
      - CAROM_ADMIN_TOKEN
      - CAROM_PLAY_TOKEN
      - CAROM_VIEW_TOKEN
      - CAROM_ALLOW_ORIGIN
    volumes:
      - worlds:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # libwebsockets sizes its tables by this limit, which some engines set to a billion.
    ulimits:
      nofile: 16384
    restart: unless-stopped

volumes:
  worlds:
