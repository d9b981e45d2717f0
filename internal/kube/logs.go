package kube

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/transform"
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
	return struct {
		io.Reader
		io.Closer
	}{withoutKubeletErrors(log), log}, nil
}

// A kubelet has sent status 200 before it reads a log, so it tells of trouble in a last line with no line break.
var kubeletErrors = map[string]error{
	"rpc error: code = NotFound desc = ":     nil, // a followed container has ended and been removed
	"unable to retrieve container logs for ": errors.New("the node no longer has the container's log"),
	"failed to create fsnotify watcher: ":    errors.New("the node has run out of inotify instances"),
}

const longestKubeletError = 512

// withoutKubeletErrors keeps the kubelet's words from passing for the program's.
func withoutKubeletErrors(log io.Reader) io.Reader {
	return transform.NewReader(log, kubeletErrorFilter{})
}

type kubeletErrorFilter struct{ transform.NopResetter }

// Transform holds back an unfinished line for as long as it may be the kubelet's.
func (kubeletErrorFilter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	lineStart := max(bytes.LastIndexByte(src, '\n')+1, len(src)-longestKubeletError)
	line, sure := string(src[lineStart:]), len(src)
	for words, meaning := range kubeletErrors {
		if i := strings.Index(line, words); i >= 0 {
			sure, err = lineStart+i, meaning
		} else if !atEOF && strings.HasPrefix(words, line) {
			sure = lineStart
		}
	}
	switch written = copy(dst, src[:sure]); {
	case written < sure:
		return written, written, transform.ErrShortDst
	case sure < len(src) && !atEOF:
		return written, written, transform.ErrShortSrc
	case err != nil:
		return written, written, err
	}
	return written, len(src), nil
}
