package localstack

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RestartNode cuts the kubelet node's power, and waits until the node is ready again.
func (s *Stack) RestartNode(ctx context.Context) error {
	if s.kubelet == nil {
		return errors.New("only the kubelet node can be restarted")
	}
	if err := s.kubelet.Restart(); err != nil {
		return fmt.Errorf("restart the kubelet node: %w", err)
	}
	return s.awaitNode(ctx, metav1.Now())
}
