# The images of docker-compose.yml: the reference service, and k6 with the catalogue's scenarios.
FROM node:20.19.5-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM grafana/k6:1.2.3 AS k6
COPY --from=build /app/dist/k6 /scenarios

FROM node:20.19.5-bookworm-slim AS service
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
USER node
CMD ["node", "dist/service.js"]
