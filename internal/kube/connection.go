package kube

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// A Source says how one namespace is reached. The zero value is the server's own.
type Source struct {
	Kubeconfig string // a path; empty for the server's own cluster
	Context    string // empty for the file's current one
	Namespace  string // empty for the context's
}

// A Connection is what a client of one namespace is made from.
type Connection struct {
	Config    *rest.Config
	Namespace string
}

// Connections follows the kubeconfig files of the clusters, so that their credentials can rotate.
type Connections struct {
	Own Connection

	mu     sync.Mutex
	loaded map[Source]loadedConnection
}

type loadedConnection struct {
	connection *Connection
	file       []byte
}

// Of reads the source's kubeconfig. It gives the same pointer for as long as the file stays the same.
func (c *Connections) Of(source Source) (*Connection, error) {
	var file []byte
	if source.Kubeconfig != "" {
		var err error
		file, err = os.ReadFile(source.Kubeconfig)
		if err != nil {
			return nil, fmt.Errorf("read its kubeconfig: %w", err)
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if last, ok := c.loaded[source]; ok && bytes.Equal(last.file, file) {
		return last.connection, nil
	}
	connection, err := c.load(source)
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig %s: %w", source.Kubeconfig, err)
	}
	if c.loaded == nil {
		c.loaded = map[Source]loadedConnection{}
	}
	c.loaded[source] = loadedConnection{connection: connection, file: file}
	return connection, nil
}

func (c *Connections) load(source Source) (*Connection, error) {
	if source.Kubeconfig == "" {
		return &Connection{Config: c.Own.Config, Namespace: cmp.Or(source.Namespace, c.Own.Namespace)}, nil
	}

	rules := clientcmd.ClientConfigLoadingRules{ExplicitPath: source.Kubeconfig}
	contents, err := rules.Load()
	if err != nil {
		return nil, err
	}
	if len(contents.Clusters) == 0 {
		return nil, errors.New("it names no cluster")
	}
	// client-go's usual loader is not used, because it falls back on the cluster that the server runs in.
	loader := clientcmd.NewNonInteractiveClientConfig(*contents, source.Context, &clientcmd.ConfigOverrides{}, nil)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("its context leads to no cluster: set current-context in that file, or context in the cluster's entry")
	}
	if err != nil {
		return nil, err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}
	return &Connection{Config: config, Namespace: cmp.Or(source.Namespace, namespace)}, nil
}
