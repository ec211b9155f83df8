# From the top of the repository: docker build -f docker/Dockerfile -t carom .
ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY dev .
RUN ./dev setup package
COPY . .
RUN ./dev package

FROM ${BASE}
COPY --from=build /src/build/carom_*.deb /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/carom_*.deb \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /tmp/carom_*.deb \
    && useradd --uid 10001 --no-log-init --shell /usr/sbin/nologin carom \
    && install -d -o carom -g carom /data
COPY docker/healthcheck.sh /usr/local/bin/carom-healthcheck

USER 10001:10001
ENV CAROM_HOST=0.0.0.0 CAROM_PORT=8080 CAROM_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["carom-healthcheck"]
ENTRYPOINT ["carom"]
CMD ["serve"]
