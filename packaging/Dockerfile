# From the root of the repository: docker build -f packaging/Dockerfile -t waybill .
FROM node:20-bookworm AS build
WORKDIR /opt/waybill
COPY . .
# Installing also builds dist/.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
COPY --from=build /opt/waybill/package.json /opt/waybill/LICENSE /opt/waybill/
COPY --from=build /opt/waybill/dist /opt/waybill/dist
COPY --from=build /opt/waybill/templates /opt/waybill/templates
COPY --from=build /opt/waybill/node_modules /opt/waybill/node_modules
RUN ln -s /opt/waybill/dist/cli.js /usr/local/bin/waybill && install -d -o node -g node /data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 7440 7441
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7441/healthz').then(({ ok }) => process.exit(Number(!ok)))"]
ENTRYPOINT ["waybill"]
CMD ["run", "/app", "--listen", "0.0.0.0", "--admin-listen", "0.0.0.0", "--admin-port", "7441"]
