# `make image` builds the same image with no Docker engine. Keep tools/image in step.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
# The tag leaves out `batchyard dev` and its local Postgres and Kubernetes.
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -tags nolocalstack \
    -ldflags "-s -w -X github.com/batchyard/batchyard/cmd/batchyard/cli.version=$VERSION" -o /out/batchyard ./cmd/batchyard

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /out/batchyard /usr/bin/batchyard
COPY LICENSE /LICENSE
ENV PATH=/usr/bin
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/bin/batchyard"]
CMD ["serve"]
