version: "2"
run:
  timeout: 20m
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
            - github.com/batchyard/batchyard/internal/runner/protocol
        kube:
          files: ["${base-path}/internal/kube/*.go", "!$test"]
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/batch
            - github.com/batchyard/batchyard/internal/plan
            - github.com/batchyard/batchyard/internal/decode
            - github.com/batchyard/batchyard/internal/timing
            - github.com/batchyard/batchyard/internal/runner/protocol
        # The runner is copied into every pod that uses it, and its memory counts against the job's limit.
        runner:
          files: ["${base-path}/internal/runner/**", "${base-path}/cmd/batchyard-runner/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x/sys
            - github.com/batchyard/batchyard/internal/runner
        plumbing:
          files:
            - "${base-path}/internal/decode/**"
            - "${base-path}/internal/logresume/*.go"
            - "${base-path}/internal/metrics/*.go"
            - "${base-path}/internal/slots/*.go"
            - "${base-path}/internal/timing/*.go"
            - "!$test"
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/batch
            - github.com/batchyard/batchyard/internal/decode/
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
        app:
          files: ["${base-path}/cmd/batchyard/app/*.go", "!$test"]
          list-mode: lax
          deny: *anything-above
          allow:
            - github.com/batchyard/batchyard/api
            - github.com/batchyard/batchyard/internal/
            - github.com/batchyard/batchyard/store
            - github.com/batchyard/batchyard/server
            - github.com/batchyard/batchyard/worker$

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

        not-in-the-server:
          files:
            - "${base-path}/cmd/**"
            - "${base-path}/internal/**"
            - "${base-path}/server/**"
            - "${base-path}/store/**"
            - "${base-path}/worker/**"
            - "!${base-path}/cmd/batchyard/cli/dev*.go"
            - "!${base-path}/internal/localstack/**"
            - "!${base-path}/worker/workertest/*.go"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/batchyard/batchyard/internal/localstack
              desc: the image's binary leaves the local stack out
            - pkg: github.com/batchyard/batchyard/worker/workertest
              desc: it is only for tests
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
