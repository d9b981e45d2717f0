package: api
output: api/types.gen.go
generate:
  models: true
compatibility:
  always-prefix-enum-values: true
output-options:
  overlay:
    path: api/overlay.yaml
  skip-prune: true
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
