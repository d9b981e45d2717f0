apiVersion: v2
name: batchyard
description: Accepts batches over HTTP, stores them in Postgres and runs each job as a Kubernetes Job
type: application
version: 1.1.0
appVersion: 1.1.0
kubeVersion: ">=1.31.0-0"
