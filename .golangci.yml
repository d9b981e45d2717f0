version: "2"
run:
  timeout: 10m
  build-tags: [e2e, web, upgrade]
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
