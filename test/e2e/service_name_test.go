//go:build e2e

package e2e_test

import (
	"strings"
	"testing"
)

func TestChartNamesAComponentThatCannotNameItsService(t *testing.T) {
	t.Parallel()
	config := configWith("  - {name: 3d-render, image: a, schedulerPort: 8001}")
	_, err := render(t, config, "--kube-version", "1.33.0")
	if err == nil || !strings.Contains(err.Error(), "component 3d-render cannot name its Service") {
		t.Errorf("for Kubernetes 1.33, got %v", err)
	}
	if _, err := render(t, config, "--kube-version", "1.34.0"); err != nil {
		t.Errorf("for Kubernetes 1.34, where the API server decides, got %v", err)
	}
}
