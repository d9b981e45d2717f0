package harness

// This file is what runs inside a Process. TryProcess starts the test binary again with
// replicaVariable set, and Main then serves as a replica and runs no tests.

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/client-go/rest"

	"github.com/batchyard/batchyard/cmd/batchyard/app"
	"github.com/batchyard/batchyard/internal/config"
)

// replicaVariable is the environment variable that holds a replicaSpec as JSON.
const replicaVariable = "BATCHYARD_TEST_REPLICA"

// A replicaSpec is the part of app.Options that can be passed to another process.
type replicaSpec struct {
	Config         string // as YAML
	ReusePods      bool   // for every component
	DatabaseURL    string
	DatabaseSchema string
	Namespace      string
	Listen         string
	JobAddress     string
	RunnerImage    string

	// How to reach the Kubernetes API server.
	Host  string
	Token string
	TLS   rest.TLSClientConfig
}

// serveIfReplica never returns in a process that TryProcess started.
func serveIfReplica() {
	text, isReplica := os.LookupEnv(replicaVariable)
	if !isReplica {
		return
	}
	if err := serve(text); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve runs a replica until SIGTERM, and prints its address for TryProcess.
func serve(specJSON string) error {
	var spec replicaSpec
	if err := json.Unmarshal([]byte(specJSON), &spec); err != nil {
		return err
	}
	parsed, err := config.Parse([]byte(spec.Config))
	if err != nil {
		return err
	}
	if spec.ReusePods {
		reusePods(parsed)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	replica, err := app.Start(ctx, app.Options{
		Config:         parsed,
		DatabaseURL:    spec.DatabaseURL,
		DatabaseSchema: spec.DatabaseSchema,
		Namespace:      spec.Namespace,
		Listen:         spec.Listen,
		JobAddress:     fixedAddress(spec.JobAddress),
		RunnerImage:    spec.RunnerImage,
		Cluster:        &rest.Config{Host: spec.Host, BearerToken: spec.Token, TLSClientConfig: spec.TLS},
		Logger:         debugLogger(os.Stderr).With("pid", os.Getpid()),
	})
	if err != nil {
		return err
	}
	defer replica.Stop()
	fmt.Println(replica.URL())
	select {
	case <-ctx.Done():
		return nil
	case err := <-replica.Failed():
		return err
	}
}
