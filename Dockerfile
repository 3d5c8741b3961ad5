# Stoa's server. The image of its sandboxes is sandbox/Dockerfile.
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS system
USER root
# The server runs git itself only to fetch skills and to copy a server folder. A base that has it is left as it is.
RUN command -v git >/dev/null || { apt-get update \
    && apt-get install -y --no-install-recommends git ca-certificates && rm -rf /var/lib/apt/lists/*; }

FROM system AS built
# For better-sqlite3, where it has no prebuilt binary.
RUN command -v g++ >/dev/null || { apt-get update && apt-get install -y --no-install-recommends g++ make python3; }
WORKDIR /source
COPY . .
RUN mkdir /opt/stoa && tar -xzf "$(npm pack --silent)" -C /opt/stoa --strip-components=1 \
    && cp package-lock.json /opt/stoa && cd /opt/stoa \
    && npm pkg delete scripts && npm ci --omit=dev

FROM system
COPY --from=built /opt/stoa /opt/stoa
RUN ln -s /opt/stoa/dist/stoa.js /usr/local/bin/stoa && install -d -o 1000 -g 1000 -m 700 /data
ENV STOA_HOME=/data NODE_ENV=production
# By number, so that Kubernetes can see that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:3000/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["stoa"]
CMD ["serve", "--host", "0.0.0.0", "--port", "3000"]
