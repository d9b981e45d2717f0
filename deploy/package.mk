# Packaging and releases. The Makefile includes this.

DIST ?= dist
IMAGE ?= localhost/batchyard:$(VERSION)
IMAGE_ARCH ?= $(shell go env GOARCH)
CA_BUNDLE ?= $(firstword $(wildcard /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
RELEASE ?= $(shell awk '/^  version:/ { print $$2; exit }' openapi.yaml)

STATIC_BUILD = CGO_ENABLED=0 go build -ldflags '-s -w $(LDFLAGS)'
SHA256SUM = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
OASDIFF = go tool -modfile=tools/oasdiff/go.mod oasdiff
RELEASED_CONTRACTS = $(wildcard released/*/openapi.yaml)

.PHONY: image dist compat snapshot

image: ## Build the container image as dist/image.tar, with no Docker engine
	$(if $(CA_BUNDLE),,$(error found no CA certificates for the image: set CA_BUNDLE to a PEM file))
	GOOS=linux GOARCH=$(IMAGE_ARCH) $(STATIC_BUILD) -o '$(DIST)/build/image/batchyard' ./cmd/batchyard
	go run -C tools ./image -tag '$(IMAGE)' -binary '$(abspath $(DIST))/build/image/batchyard' \
		-certificates '$(abspath $(CA_BUNDLE))' -license '$(CURDIR)/LICENSE' -output '$(abspath $(DIST))/image.tar'

dist: ## Build an archive for each of PLATFORMS in dist/, with checksums
	rm -rf '$(DIST)'/batchyard_* '$(DIST)'/build/batchyard_*
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=batchyard_$(VERSION)_$${os}_$$arch; \
		echo "$$name"; mkdir -p '$(DIST)'/build/$$name; cp LICENSE '$(DIST)'/build/$$name/; \
		GOOS=$$os GOARCH=$$arch $(STATIC_BUILD) -o '$(DIST)'/build/$$name/ ./cmd/batchyard; \
		(cd '$(DIST)/build'; if [ $$os = windows ]; then zip -qr ../$$name.zip $$name; else tar -czf ../$$name.tar.gz $$name; fi); \
	done
	cd '$(DIST)' && $(SHA256SUM) batchyard_* > SHA256SUMS

compat: ## Fail if openapi.yaml would break a client of any release
	@$(if $(RELEASED_CONTRACTS),,echo 'released/ has no release to compare with')
	@set -e; for released in $(RELEASED_CONTRACTS); do \
		if cmp -s $$released openapi.yaml; then echo "$$released: identical"; continue; fi; \
		echo "$$released:"; $(OASDIFF) breaking --fail-on ERR $$released openapi.yaml; \
	done

snapshot: ## Record the contract, migrations and a populated database in released/
	go test -count 1 ./store -run '^TestSnapshotsMigrateAndReadBack$$/^current$$' -args -snapshot '$(CURDIR)/released/$(RELEASE)'
