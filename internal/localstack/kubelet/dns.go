package kubelet

import (
	"context"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// serveDNS answers pods' questions about Services' addresses, and knows no other name.
func (n *Node) serveDNS() error {
	var conn net.PacketConn
	if err := inNamespace(n.network.namespace, func() (err error) {
		conn, err = net.ListenPacket("udp4", net.JoinHostPort(dnsIP, "53"))
		return err
	}); err != nil {
		return err
	}
	context.AfterFunc(n.ctx, func() { _ = conn.Close() })
	n.tasks.Go(func() {
		for {
			packet := make([]byte, 1500)
			size, client, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			var query dnsmessage.Message
			if query.Unpack(packet[:size]) != nil || len(query.Questions) != 1 {
				continue
			}
			n.tasks.Go(func() {
				if reply, err := n.answer(query).Pack(); err == nil {
					_, _ = conn.WriteTo(reply, client)
				}
			})
		}
	})
	return nil
}

func (n *Node) answer(query dnsmessage.Message) *dnsmessage.Message {
	question := query.Questions[0]
	reply := &dnsmessage.Message{
		Header:    dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: query.Questions,
	}
	ips, err := n.resolve(question.Name.String())
	switch {
	case err != nil:
		reply.RCode = dnsmessage.RCodeServerFailure
	case len(ips) == 0:
		reply.RCode = dnsmessage.RCodeNameError
	}
	for _, text := range ips {
		if ip, err := netip.ParseAddr(text); err == nil && ip.Is4() && question.Type == dnsmessage.TypeA {
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
				Body:   &dnsmessage.AResource{A: ip.As4()},
			})
		}
	}
	return reply
}

func (n *Node) resolve(host string) (ips []string, err error) {
	host, inCluster := strings.CutSuffix(strings.ToLower(host), ".svc.cluster.local.")
	labels := strings.Split(host, ".")
	if !inCluster || len(labels) != 2 {
		return nil, nil
	}
	service, err := n.config.Client.CoreV1().Services(labels[1]).Get(n.ctx, labels[0], metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case service.Spec.ClusterIP != corev1.ClusterIPNone:
		return service.Spec.ClusterIPs, nil
	}
	slices, err := n.endpointSlices(n.ctx, service)
	for _, slice := range slices {
		ips = append(ips, readyIPs(slice)...)
	}
	return ips, err
}
