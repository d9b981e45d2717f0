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
func (p PodLogs) StampedLog(
	ctx context.Context, pod, container string, follow bool, tailLines *int64, since time.Time,
) (io.ReadCloser, error) {
	options := &corev1.PodLogOptions{Container: container, Follow: follow, TailLines: tailLines, Timestamps: true}
	if !since.IsZero() {
		options.SinceTime = &metav1.Time{Time: since}
	}
	log, err := p.Pods.GetLogs(pod, options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	return readCloser{Reader: withoutKubeletErrors(log), Closer: log}, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// LogIsGone reports whether reading a log failed because its pod or container has been removed.
func LogIsGone(err error) bool {
	// The kubelet answers 400 for a container that has ended and been removed.
	return apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) || errors.Is(err, errLogRemoved)
}

// LogIsAbsent reports whether a log is gone or its file was missing. Neither means that an earlier read was cut short.
// A missing file is worth another read: it is missing for a moment when it is rotated, and just before its container is removed.
func LogIsAbsent(err error) bool {
	return LogIsGone(err) || errors.Is(err, errLogFileMissing)
}

var (
	errLogRemoved     = errors.New("the node no longer has the container's log")
	errLogNotOpened   = errors.New("the node could not open the container's log")
	errLogFileMissing = errors.New("the node did not find the container's log file")
)

// The kubelet sends status 200 before it reads a log. If it then meets an error, it can only append
// the error's text to the log, as a last line with no line break. kubeletErrors maps the words with
// which such a text starts to the error that our reader returns in its place.
var kubeletErrors = map[string]error{
	"rpc error: code = NotFound desc = ":         nil, // a followed container has ended and been removed
	"unable to retrieve container logs for ":     errLogRemoved,
	`failed to try resolving symlinks in path "`: errLogNotOpened,
	`failed to open log file "/var/log/pods/`:    errLogNotOpened, // the path tells it from a program's own words
	"failed to create fsnotify watcher: ":        errors.New("the node has run out of inotify instances"),
}

// longestKubeletError is how many bytes at the end of a log are searched for an error's text.
const longestKubeletError = 1024

// withoutKubeletErrors removes an error's text from the end of a log, so that it is not taken for the program's output.
func withoutKubeletErrors(log io.Reader) io.Reader {
	return transform.NewReader(log, kubeletErrorFilter{})
}

type kubeletErrorFilter struct{ transform.NopResetter }

// Transform holds back an unfinished line for as long as it may be the kubelet's error.
// If a line break follows, the line was the program's after all, and is passed on.
func (kubeletErrorFilter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	outputEnd, kubeletErr := findKubeletError(src, atEOF)
	written = copy(dst, src[:outputEnd])
	switch {
	case written < outputEnd:
		return written, written, transform.ErrShortDst
	case outputEnd < len(src) && !atEOF:
		return written, written, transform.ErrShortSrc
	case kubeletErr != nil:
		return written, written, kubeletErr
	default:
		return written, len(src), nil
	}
}

// findKubeletError searches the unfinished last line of src. Everything before outputEnd is
// certainly the program's output. err is what the rest means if the log ends there.
func findKubeletError(src []byte, atEOF bool) (outputEnd int, err error) {
	lineStart := max(bytes.LastIndexByte(src, '\n')+1, len(src)-longestKubeletError)
	line := string(src[lineStart:])
	outputEnd = len(src)
	for words, meaning := range kubeletErrors {
		i := strings.Index(line, words)
		switch {
		case i >= 0:
			outputEnd = lineStart + i
			err = meaning
		case !atEOF && strings.HasPrefix(words, line):
			// The rest of the words may come with the next read.
			outputEnd = lineStart
		}
	}

	if errors.Is(err, errLogNotOpened) && strings.HasSuffix(line, "no such file or directory") {
		return outputEnd, errLogFileMissing
	}
	return outputEnd, err
}
