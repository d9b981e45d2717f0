package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/text/transform"

	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/logresume"
	"github.com/batchyard/batchyard/store"
)

const (
	// mostReads bounds the reads for a reply that does not follow, since a busy program always has more.
	mostReads = 3
	// A read that stayed open this long had contact with the node, even if it was quiet and then broke.
	soundReadTime = time.Second

	gapNotice = "the log is cut: some of it may be missing here"
)

// A liveLog sends one pod's log from the cluster.
//
// When the API server loses its link to the node, it ends the log just as if
// the container had ended. So no single read proves that the log is whole:
// a liveLog reads again from where it was, until a read adds nothing.
type liveLog struct {
	reply *logReply
	pod   string
	lines *int64 // the tail that is still to be sent; nil is all

	cursor   logresume.Cursor   // the place in the cluster's copy
	bookmark logresume.Bookmark // the same place in the store's copy
	text     io.WriteCloser     // lasts over all reads, since a cut can split a character

	reads       int
	idleReads   int  // how many of the last reads added nothing
	endedClean  bool // nothing has gone wrong since the last read's clean end
	lastContact time.Time
}

func (l *logReply) newLiveLog(pod string) *liveLog {
	return &liveLog{reply: l, pod: pod, lines: l.lines, text: transform.NewWriter(l, cleaner()), lastContact: time.Now()}
}

// begun reports whether the reply has a place in the log, from which it must go on.
func (v *liveLog) begun() bool { return v.cursor.Started() }

// sendMore reads the log once, and reports whether all of it has been sent.
// containerEnded must have been learnt before the call.
func (v *liveLog) sendMore(containerEnded bool) (complete bool, err error) {
	follow := v.reply.follow
	if follow && v.lines != nil && *v.lines == 0 {
		// A tail of no lines gives no place to resume from, so read the last line and drop it.
		v.lines = new(int64(1))
		if err := v.read(io.Discard, false); err != nil {
			v.lines = new(int64(0))
			return false, err
		}
		v.lines = nil
	}
	if err := v.read(v.text, follow); err != nil {
		return false, err
	}

	confirmed := v.reads > 1 && v.idleReads > 0
	if follow {
		v.lines = nil // all that comes from now on is new
		return confirmed && containerEnded, nil
	}
	wholeTail := v.lines != nil && v.cursor.Lines() >= *v.lines
	return confirmed || wholeTail || v.reads >= mostReads, nil
}

// read copies what one request gives beyond the cursor.
func (v *liveLog) read(to io.Writer, follow bool) error {
	l := v.reply
	var tailLines *int64
	if !v.begun() {
		tailLines = v.lines
		v.cursor.Tailed = tailLines != nil
		v.bookmark.Tailed = tailLines != nil
	}

	ctx, cancel := context.WithCancelCause(l.until)
	defer cancel(nil)
	opening := time.AfterFunc(openTimeout, func() { cancel(errors.New("its node does not answer")) })
	log, err := l.server.logs.StampedLog(ctx, v.pod, l.component.Name, follow, tailLines, v.cursor.Since())
	opening.Stop()
	if err != nil {
		v.endedClean = v.endedClean && kube.LogIsGone(err)
		return cmp.Or(context.Cause(ctx), err)
	}
	defer log.Close()
	if follow {
		_, _ = l.Write(nil)
	}

	opened := time.Now()
	added, err := v.cursor.Copy(io.MultiWriter(to, &v.bookmark), log, func() { l.notice(gapNotice) })
	v.endedClean = err == nil || v.endedClean && added == 0 && kube.LogIsGone(err)
	v.reads++
	v.idleReads++
	if added > 0 {
		v.idleReads = 0
	}
	if err == nil || added > 0 || time.Since(opened) > soundReadTime {
		v.lastContact = time.Now()
	}
	return err
}

// finishFromStore sends what the stored tail has beyond the place that the live log reached.
func (v *liveLog) finishFromStore(tail store.LogTail) error {
	rest, match := v.bookmark.Rest(tail.Text)
	switch {
	case match == logresume.Missing && !tail.Whole:
		rest = nil // the capture broke off earlier than we did
	case match == logresume.Missing:
		v.reply.notice(gapNotice)
		rest = fromLineStart(rest)
	case match == logresume.Ambiguous && (len(rest) > 0 || !v.endedClean):
		v.reply.notice(gapNotice)
	}
	if _, err := v.text.Write(rest); err != nil {
		return err
	}
	if err := v.text.Close(); err != nil {
		return err
	}
	if !tail.Whole && (len(rest) > 0 || !v.endedClean) {
		v.reply.notice("the log is cut: its end may be missing")
	}
	return nil
}
