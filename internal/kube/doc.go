// Package kube translates between Batchyard and Kubernetes: a job's settings
// into manifests, and a Job with its pods into an observation.
package kube
