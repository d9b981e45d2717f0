version: "2"
run:
  timeout: 10m
  build-tags: [e2e, web, upgrade]
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point down the list of packages in docs/architecture.md. Each layer's rule denies
    # the whole module and then allows what lies below. A file must pass every rule that names it.
    # Tests may import anything, since they assemble real parts.
    depguard:
      rules:
        api:
          files: ["${base-path}/api/*.go", "${base-path}/migrations/*.go", "!$test"]
          list-mode: lax
          deny: &anything-above
            - pkg: github.com/batchyard/batchyard
              desc: imports point down the list of packages in docs/architecture.md
        rules:
          files:
            - "${base-path}/internal/batch/*.go"
            - "${base-path}/internal/plan/*.go"
            - "${base-path}/internal/allocate/*.go"
            - "!$test"
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/batch
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/
        store:
          files: ["${base-path}/store/**", "!$test"]
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/
            - github.com/batchyard/batchyard/migrations
        server:
          files: ["${base-path}/server/**", "!$test"]
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/
            - github.com/batchyard/batchyard/store
            - github.com/batchyard/batchyard/server/console
            - github.com/batchyard/batchyard$ # openapi.yaml
        worker:
          files: ["${base-path}/worker/**", "!$test"]
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/
            - github.com/batchyard/batchyard/store
            - github.com/batchyard/batchyard/worker/

        # Within the worker, a package reaches those above it only through its On functions.
        worker-loop:
          files: ["${base-path}/worker/loop/*.go", "!$test"]
          list-mode: lax
          deny: &other-worker-packages
            - pkg: github.com/batchyard/batchyard/worker/
              desc: connect the two packages in worker/leadership.go
        worker-services:
          files:
            - "${base-path}/worker/cluster/*.go"
            - "${base-path}/worker/launch/*.go"
            - "${base-path}/worker/maintenance/*.go"
            - "${base-path}/worker/webhook/*.go"
            - "!$test"
          list-mode: lax
          deny: *other-worker-packages
          allow:
            - github.com/batchyard/batchyard/worker/loop
        worker-podlog:
          files: ["${base-path}/worker/podlog/*.go", "!$test"]
          list-mode: lax
          deny: *other-worker-packages
          allow:
            - github.com/batchyard/batchyard/worker/loop
            - github.com/batchyard/batchyard/worker/cluster
        worker-kubejob:
          files: ["${base-path}/worker/kubejob/*.go", "!$test"]
          list-mode: lax
          deny: *other-worker-packages
          allow:
            - github.com/batchyard/batchyard/worker/loop
            - github.com/batchyard/batchyard/worker/cluster
            - github.com/batchyard/batchyard/worker/podlog

        sql-in-store:
          files:
            - "${base-path}/cmd/**"
            - "${base-path}/internal/**"
            - "${base-path}/server/**"
            - "${base-path}/worker/**"
            - "!${base-path}/internal/localstack/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/jackc/pgx
              desc: all SQL is in package store
formatters:
  enable: [gofmt]
