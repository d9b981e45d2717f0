# Packaging and releases. The Makefile includes this.

DIST ?= dist
IMAGE ?= localhost/batchyard:$(VERSION)
IMAGE_ARCH ?= $(shell go env GOARCH)
CA_BUNDLE ?= $(firstword $(wildcard /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
RELEASE ?= $(shell awk '/^  version:/ { print $$2; exit }' openapi.yaml)

STATIC_BUILD = CGO_ENABLED=0 go build -ldflags '-s -w $(LDFLAGS)'
# The image's binary leaves out `batchyard dev` and its local Postgres and Kubernetes, as in the Dockerfile.
IMAGE_BUILD_FLAGS = -tags nolocalstack
SHA256SUM = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
HAS_WHEEL_TOOLS = python3 -c 'import pip, flit_core' 2>/dev/null
WHEEL_NEEDS = needs a python3 on PATH that has pip and flit-core: see CONTRIBUTING.md
OASDIFF = go tool -modfile=tools/oasdiff/go.mod oasdiff
RELEASES = $(patsubst released/%/openapi.yaml,%,$(wildcard released/*/openapi.yaml))
# Go's tools pass over a directory whose name begins with an underscore.
RELEASE_SOURCES = bin/_released

.PHONY: image vet-image dist wheel compat upgrade snapshot

image: ## Build the container image as dist/image.tar, with no Docker engine
	$(if $(CA_BUNDLE),,$(error found no CA certificates for the image: set CA_BUNDLE to a PEM file))
	GOOS=linux GOARCH=$(IMAGE_ARCH) $(STATIC_BUILD) $(IMAGE_BUILD_FLAGS) -o '$(DIST)/build/image/batchyard' ./cmd/batchyard
	GOOS=linux GOARCH=$(IMAGE_ARCH) $(STATIC_BUILD) -o '$(DIST)/build/image/batchyard-runner' ./cmd/batchyard-runner
	go run -C tools ./image -tag '$(IMAGE)' -binary '$(abspath $(DIST))/build/image/batchyard' \
		-runner '$(abspath $(DIST))/build/image/batchyard-runner' \
		-certificates '$(abspath $(CA_BUNDLE))' -license '$(CURDIR)/LICENSE' -output '$(abspath $(DIST))/image.tar'

# The rest of lint does not see the files that only the image's binary has.
vet: vet-image
vet-image:
	go vet $(IMAGE_BUILD_FLAGS) ./cmd/batchyard/cli

# Windows gets no runner: only `batchyard dev` uses one outside the image, and that needs WSL.
dist: ## Build an archive for each of PLATFORMS and the Python wheel in dist/, with checksums
	rm -rf '$(DIST)'/batchyard_* '$(DIST)'/batchyard-*.whl '$(DIST)'/build/batchyard_*
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=batchyard_$(VERSION)_$${os}_$$arch; \
		echo "$$name"; mkdir -p '$(DIST)'/build/$$name; cp LICENSE '$(DIST)'/build/$$name/; \
		programs=./cmd/batchyard; [ $$os = windows ] || programs="$$programs ./cmd/batchyard-runner"; \
		GOOS=$$os GOARCH=$$arch $(STATIC_BUILD) -o '$(DIST)'/build/$$name/ $$programs; \
		(cd '$(DIST)/build'; if [ $$os = windows ]; then zip -qr ../$$name.zip $$name; else tar -czf ../$$name.tar.gz $$name; fi); \
	done
	@if $(HAS_WHEEL_TOOLS); then $(MAKE) -s wheel; else echo 'Left out the wheel, which $(WHEEL_NEEDS).'; fi
	cd '$(DIST)' && $(SHA256SUM) batchyard[_-]* > SHA256SUMS

wheel: ## Build the Python package's wheel in dist/ (Python with pip and flit-core)
	@$(HAS_WHEEL_TOOLS) || { echo 'The wheel $(WHEEL_NEEDS).'; exit 1; }
	python3 -m pip wheel --quiet --no-index --no-build-isolation --no-cache-dir --wheel-dir '$(DIST)' ./sdk/python

compat: ## Fail if openapi.yaml or the Go package api would break a client of any release
	@$(if $(RELEASES),,echo 'released/ has no release to compare with')
	@set -e; for release in $(RELEASES); do \
		echo "Comparing with release $$release"; \
		tools/release-source.sh $$release $(RELEASE_SOURCES)/$$release; \
		tools/apidiff/check.sh $(RELEASE_SOURCES)/$$release; \
		if cmp -s released/$$release/openapi.yaml openapi.yaml; then echo 'openapi.yaml is identical.'; continue; fi; \
		$(OASDIFF) breaking --fail-on ERR --flatten-allof --err-ignore tools/oasdiff/accepted.txt \
			released/$$release/openapi.yaml openapi.yaml; \
	done

upgrade: build ## Roll from each release's binary to this one while a batch runs
	tools/upgrade.sh $(RELEASE_SOURCES) $(TESTFLAGS)

snapshot: ## Record the commit, contract, migrations and a populated database in released/
	@git diff --quiet HEAD -- . ':!released' || { echo 'Commit your changes first: the snapshot records HEAD as the release.'; exit 1; }
	go test -count 1 ./store -run '^TestSnapshotsMigrateAndReadBack$$/^current$$' -args -snapshot '$(CURDIR)/released/$(RELEASE)'
	others=$$(awk '$$1 != "$(RELEASE)"' released/commits.txt) && \
		printf '%s\n' "$$others" "$(RELEASE) $$(git rev-parse HEAD)" | awk NF > released/commits.txt
