package kubelet

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

// relayServices stands in for kube-proxy, which needs netfilter modules and sets
// host-wide options. It listens on each Service's TCP ports.
func (n *Node) relayServices() error {
	listeners := map[cache.ObjectName][]net.Listener{} // needs no lock: an informer calls one handler at a time
	remove := func(object any) {
		name, _ := cache.DeletionHandlingObjectToName(object)
		for _, listener := range listeners[name] {
			_ = listener.Close()
		}
		delete(listeners, name)
	}
	set := func(object any) {
		remove(object)
		service := object.(*corev1.Service)
		listeners[cache.MetaObjectToName(service)] = n.relayService(service)
	}
	client := n.config.Client.CoreV1().RESTClient()
	source := cache.NewListWatchFromClient(client, "services", metav1.NamespaceAll, fields.Everything())
	informer := cache.NewSharedInformer(source, &corev1.Service{}, 0)
	logError := func(_ *cache.Reflector, err error) { n.logf("watch Services: %v", err) }
	if err := informer.SetWatchErrorHandler(logError); err != nil {
		return err
	}
	handler := cache.ResourceEventHandlerFuncs{
		AddFunc:    set,
		UpdateFunc: func(_, object any) { set(object) },
		DeleteFunc: remove,
	}
	if _, err := informer.AddEventHandler(handler); err != nil {
		return err
	}
	n.tasks.Go(func() { informer.RunWithContext(n.ctx) })
	return nil
}

// relayService starts a relay for each of a Service's TCP ports, and returns their listeners.
func (n *Node) relayService(service *corev1.Service) []net.Listener {
	// A headless Service has no address, and that of the API server already has its relay.
	ip := service.Spec.ClusterIP
	if net.ParseIP(ip) == nil || ip == APIServiceIP {
		return nil
	}
	var listeners []net.Listener
	for _, port := range service.Spec.Ports {
		if port.Protocol != corev1.ProtocolTCP {
			continue
		}
		listener, err := n.network.listen(net.JoinHostPort(ip, strconv.Itoa(int(port.Port))))
		if err != nil {
			n.logf("relay Service %s: %v", service.Name, err)
			continue
		}
		listeners = append(listeners, listener)
		n.relay(listener, func(ctx context.Context) (net.Conn, error) {
			return n.dialEndpoint(ctx, service, port.Name)
		})
	}
	return listeners
}

// dialEndpoint connects to one of the Service's ready pods, chosen at random.
func (n *Node) dialEndpoint(ctx context.Context, service *corev1.Service, portName string) (net.Conn, error) {
	slices, err := n.endpointSlices(ctx, service)
	if err != nil {
		return nil, err
	}
	var addresses []string
	for _, slice := range slices {
		for _, port := range slice.Ports {
			if ptr.Deref(port.Name, "") != portName || port.Port == nil {
				continue
			}
			for _, ip := range readyIPs(slice) {
				addresses = append(addresses, net.JoinHostPort(ip, strconv.Itoa(int(*port.Port))))
			}
		}
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf("the Service %s has no ready endpoint", service.Name)
	}
	return n.Dial(ctx, addresses[rand.IntN(len(addresses))])
}

func (n *Node) endpointSlices(ctx context.Context, service *corev1.Service) ([]discoveryv1.EndpointSlice, error) {
	options := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
	list, err := n.config.Client.DiscoveryV1().EndpointSlices(service.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

func readyIPs(slice discoveryv1.EndpointSlice) []string {
	var ips []string
	for _, endpoint := range slice.Endpoints {
		if ptr.Deref(endpoint.Conditions.Ready, true) {
			ips = append(ips, endpoint.Addresses...)
		}
	}
	return ips
}

func (n *Node) logf(format string, args ...any) { fmt.Fprintf(n.config.NodeLog, format+"\n", args...) }
