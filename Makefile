.PHONY: generate
generate: ## Regenerate api/ from openapi.yaml
	for part in types server client; do \
		go tool -modfile=tools/go.mod oapi-codegen -config api/$$part.codegen.yaml openapi.yaml || exit; \
	done
