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
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -ldflags "-s -w" -o /out/batchyard-runner ./cmd/batchyard-runner

# Only docker-compose.yml builds this stage. It writes the image as an archive, for a Kubernetes that cannot see Docker's images.
FROM build AS archive
RUN go build -C tools -o /out/image ./image
ENTRYPOINT ["/out/image", "-binary", "/out/batchyard", "-runner", "/out/batchyard-runner", \
    "-certificates", "/etc/ssl/certs/ca-certificates.crt", "-license", "/src/LICENSE"]

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /out/batchyard /usr/bin/batchyard
COPY --from=build /out/batchyard-runner /usr/bin/batchyard-runner
COPY LICENSE /LICENSE
ENV PATH=/usr/bin
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/bin/batchyard"]
CMD ["serve"]
