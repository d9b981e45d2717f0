package: api
output: api/client.gen.go
generate:
  client: true
compatibility:
  always-prefix-enum-values: true
output-options:
  overlay:
    path: api/overlay.yaml
  skip-prune: true
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
