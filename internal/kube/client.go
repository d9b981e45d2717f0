package kube

import (
	batchv1 "k8s.io/client-go/kubernetes/typed/batch/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	discoveryv1 "k8s.io/client-go/kubernetes/typed/discovery/v1"
	"k8s.io/client-go/rest"
)

// A Client is a clientset of the few API groups that Batchyard uses. They share their connections.
// client-go's own clientset brings every group, at a cost in build time and binary size.
type Client struct {
	core      *corev1.CoreV1Client
	batch     *batchv1.BatchV1Client
	discovery *discoveryv1.DiscoveryV1Client
}

// NewClient makes a client. It does not contact the cluster.
func NewClient(config *rest.Config) (*Client, error) {
	shared, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	core, err := corev1.NewForConfigAndClient(config, shared)
	if err != nil {
		return nil, err
	}
	batch, err := batchv1.NewForConfigAndClient(config, shared)
	if err != nil {
		return nil, err
	}
	discovery, err := discoveryv1.NewForConfigAndClient(config, shared)
	if err != nil {
		return nil, err
	}
	return &Client{core: core, batch: batch, discovery: discovery}, nil
}

// CoreV1 gives the client for pods, Secrets, Services, events and the rest of the core group.
func (c *Client) CoreV1() corev1.CoreV1Interface { return c.core }

// BatchV1 gives the client for Jobs.
func (c *Client) BatchV1() batchv1.BatchV1Interface { return c.batch }

// DiscoveryV1 gives the client for EndpointSlices.
func (c *Client) DiscoveryV1() discoveryv1.DiscoveryV1Interface { return c.discovery }
