package kube

import (
	"bytes"
	"context"
	"errors"
	"io"

	corev1 "k8s.io/api/core/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
)

// PodLogs reads the logs of one namespace's pods.
type PodLogs struct{ Pods typedcorev1.PodInterface }

// PodLog opens a container's log. tailLines is nil for all of it.
func (p PodLogs) PodLog(ctx context.Context, pod, container string, follow bool, tailLines *int64) (io.ReadCloser, error) {
	log, err := p.Pods.GetLogs(pod, &corev1.PodLogOptions{Container: container, Follow: follow, TailLines: tailLines}).Stream(ctx)
	if err != nil {
		return nil, err
	}
	return &checkedLog{ReadCloser: log}, nil
}

// noLog is what a kubelet sends, with status 200, once it has removed the container.
const noLog = "unable to retrieve container logs for "

type checkedLog struct {
	io.ReadCloser
	begun bool
}

func (l *checkedLog) Read(text []byte) (int, error) {
	n, err := l.ReadCloser.Read(text)
	if !l.begun && bytes.HasPrefix(text[:n], []byte(noLog)) && bytes.IndexByte(text[:n], '\n') < 0 {
		return 0, errors.New("the node no longer has the container's log")
	}
	l.begun = l.begun || n > 0
	return n, err
}
