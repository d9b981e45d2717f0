{{/* A map as JSON with its keys in lower case, because Batchyard takes keys in any case. */}}
{{- define "batchyard.lowerKeys" -}}
{{- $lowered := dict -}}
{{- range $key, $value := . }}{{ $_ := set $lowered (lower $key) $value }}{{ end -}}
{{- toJson $lowered -}}
{{- end -}}

{{/* The configuration as JSON, with lower-case keys at the top. */}}
{{- define "batchyard.config" -}}
{{- $config := .Values.config -}}
{{- if not $config }}{{ fail "config is required: add --set-file config=batchyard.yaml" }}{{ end -}}
{{- if kindIs "string" $config -}}
  {{- $config = fromYaml $config -}}
  {{- with $config.Error }}{{ fail (printf "config is not a YAML map (give a file with --set-file, not --set): %s" .) }}{{ end -}}
{{- end -}}
{{- $config = include "batchyard.lowerKeys" $config | fromJson -}}
{{- if not (and $config.components (kindIs "slice" $config.components)) -}}
  {{- fail "config.components must list at least one component, with a name and an image" -}}
{{- end -}}
{{- if not $config.auth -}}
  {{- fail "config.auth is required, because whoever can submit can run code in the cluster: add a token from `batchyard token`, or say `auth: {disabled: true}`" -}}
{{- end -}}
{{- toJson $config -}}
{{- end -}}

{{/* The configuration file. Text stays as written, since Helm would turn a tag such as 1.10 into 1.1. */}}
{{- define "batchyard.configFile" -}}
{{- $text := .Values.config -}}
{{- if not (kindIs "string" $text) -}}
  {{- $text = toYaml $text -}}
{{- else if regexMatch `^(\s|#.*\n|---)*\{` $text -}}
  {{- $text = fromYaml $text | toYaml -}}
{{- end -}}
{{ $text }}
{{- if not (hasKey (include "batchyard.config" . | fromJson) "url") }}
url: {{ include "batchyard.url" . }}
{{- end -}}
{{- end -}}

{{/* The components that have a schedulerPort, as JSON: {NAME: {port, listen, open}}. */}}
{{- define "batchyard.schedulerPorts" -}}
{{- $ports := dict -}}
{{- $taken := dict (include "batchyard.mainPort" .) "the main port" -}}
{{- range (include "batchyard.config" . | fromJson).components -}}
  {{- $component := include "batchyard.lowerKeys" . | fromJson -}}
  {{- $name := required "each of config.components needs a name" $component.name | toString -}}
  {{- if int $component.schedulerport -}}
    {{- $listen := int $component.listenport | default (int $component.schedulerport) -}}
    {{- with get $taken (toString $listen) -}}
      {{- fail (printf "component %s would listen on %d, as %s does: give it another listenPort" $name $listen .) -}}
    {{- end -}}
    {{- if lt $listen 1024 -}}
      {{- fail (printf "component %s would listen on %d, which needs root: give it a listenPort from 1024 up" $name $listen) -}}
    {{- end -}}
    {{- /* From Kubernetes 1.34 a feature gate can allow such a name, so there the API server decides. */ -}}
    {{- if and (not (regexMatch "^[a-z]" $name)) (semverCompare "<1.34.0-0" $.Capabilities.KubeVersion.Version) -}}
      {{- fail (printf "component %s cannot name its Service, which must begin with a letter: rename it, or leave out schedulerPort" $name) -}}
    {{- end -}}
    {{- if eq $name (include "batchyard.name" $) -}}
      {{- fail (printf "component %s would share its Service's name with the main Service: set fullnameOverride" $name) -}}
    {{- end -}}
    {{- $_ := set $taken (toString $listen) $name -}}
    {{- $open := eq (toString $component.openschedulerport | lower) "true" -}}
    {{- $_ = set $ports $name (dict "port" (int $component.schedulerport) "listen" $listen "open" $open) -}}
  {{- end -}}
{{- end -}}
{{- toJson $ports -}}
{{- end -}}
