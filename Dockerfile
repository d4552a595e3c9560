# Both stages are on one release of Alpine, since the second runs the first one's Node.
FROM node:24-alpine3.22 AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --include=dev
COPY . .
RUN node scripts/build.js

# The bundle needs no node_modules, so the image has no npm either.
FROM alpine:3.22
RUN apk add --no-cache libstdc++
COPY --from=build /usr/local/bin/node /usr/local/bin/node
COPY --from=build /src/package.json /src/LICENSE /app/
COPY --from=build /src/dist /app/dist
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["node", "/app/dist/stabilizer.js"]
CMD ["run"]
