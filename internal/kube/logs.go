package kube

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
)

// PodLogs reads the logs of one namespace's pods.
type PodLogs struct{ Pods typedcorev1.PodInterface }

// StampedLog opens a container's log, with the node's timestamp before each line. tailLines is nil
// for all of it. Unless since is zero, the log starts with the whole second that since falls in.
//
// A clean end does not prove that the log is over: the API server also ends
// its reply cleanly when it loses its link to the node.
func (p PodLogs) StampedLog(ctx context.Context, pod, container string, follow bool, tailLines *int64, since time.Time) (io.ReadCloser, error) {
	options := &corev1.PodLogOptions{Container: container, Follow: follow, TailLines: tailLines, Timestamps: true}
	if !since.IsZero() {
		options.SinceTime = &metav1.Time{Time: since}
	}
	return p.open(ctx, pod, options)
}

// LogIsGone reports whether reading a log failed because its pod or container has been removed.
func LogIsGone(err error) bool {
	// The kubelet answers 400 for a container that has ended and been removed.
	return apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) || errors.Is(err, errLogRemoved)
}

func (p PodLogs) open(ctx context.Context, pod string, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	log, err := p.Pods.GetLogs(pod, options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{withoutKubeletErrors(log), log}, nil
}

var errLogRemoved = errors.New("the node no longer has the container's log")

// A kubelet has sent status 200 before it reads a log, so it tells of trouble in a last line with no line break.
var kubeletErrors = map[string]error{
	"rpc error: code = NotFound desc = ":     nil, // a followed container has ended and been removed
	"unable to retrieve container logs for ": errLogRemoved,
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
