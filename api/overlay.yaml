# Changes to openapi.yaml that only the Go generator sees.
overlay: 1.0.0
info:
  title: Keep the released Go signatures
  version: 1.0.0
actions:
  # This route was released with no query parameters. Its first would add an argument to the generated
  # functions, and programs that call or implement them would no longer compile.
  - target: $.paths['/jobs/{jobName}/attempts'].get.parameters
    remove: true
