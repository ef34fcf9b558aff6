FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package callweave

FROM debian:bookworm-slim
# Workers clone with git.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home callweave \
    && install --directory --owner callweave /data /cache
COPY --from=build /source/target/release/callweave /usr/local/bin/callweave
USER 10001
ENV XDG_DATA_HOME=/data XDG_CACHE_HOME=/cache
WORKDIR /data
EXPOSE 7313
ENTRYPOINT ["callweave"]
CMD ["serve", "--bind", "0.0.0.0:7313"]
