#!/bin/sh
# Prints a kubeconfig with a new token for the account in access.yaml. See docs/deploying.md.
set -eu

if [ $# -lt 2 ] || [ $# -gt 3 ] || [ -z "$1" ] || [ -z "$2" ]; then
	echo "usage: $0 CONTEXT NAMESPACE [SERVER]" >&2
	echo "SERVER is the API server's address as Batchyard reaches it, if that is not the context's." >&2
	exit 2
fi
context=$1
namespace=$2
account=batchyard-remote

remote() { kubectl --context "$context" --namespace "$namespace" "$@"; }
of_cluster() { remote config view --minify --flatten --output "jsonpath={.clusters[0].cluster.$1}"; }

server=${3:-$(of_cluster server)}
authority=$(of_cluster certificate-authority-data)

# Check that the account exists: if not, Kubernetes would silently delete its token's Secret.
remote get serviceaccount "$account" >/dev/null

# Each token has a Secret of its own, so the old one works until you delete it.
secret=$(remote create --output name --filename - <<END
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  generateName: $account-
  annotations: {kubernetes.io/service-account.name: $account}
END
)
remote wait "$secret" --for 'jsonpath={.data.token}' --timeout 2m >/dev/null
token=$(remote get "$secret" --output 'go-template={{base64decode .data.token}}')
echo "The token works until you delete $secret in the namespace $namespace." >&2

cat <<END
apiVersion: v1
kind: Config
current-context: batchyard
contexts:
  - name: batchyard
    context: {cluster: remote, user: batchyard, namespace: "$namespace"}
clusters:
  - name: remote
    cluster: {server: "$server", certificate-authority-data: "$authority"}
users:
  - name: batchyard
    user: {token: "$token"}
END
