FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN sh scripts/build "$VERSION" out/helmguard "$TARGETOS" "$TARGETARCH"

FROM alpine:3.22
RUN apk add --no-cache ca-certificates git
# A mounted checkout belongs to another user, whom git would otherwise distrust.
RUN git config --system --add safe.directory '*'
COPY --from=build /src/out/helmguard /usr/local/bin/helmguard
WORKDIR /repo
ENTRYPOINT ["helmguard"]
CMD ["check"]
