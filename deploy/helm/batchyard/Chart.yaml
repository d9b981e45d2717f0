apiVersion: v2
name: batchyard
description: Accepts batches over HTTP, stores them in Postgres and runs each job as a Kubernetes Job
type: application
version: 1.0.0
appVersion: 1.0.0
# For the preStop sleep, which needs no shell in the image.
kubeVersion: ">=1.30.0-0"
