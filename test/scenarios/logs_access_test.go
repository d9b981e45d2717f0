package scenarios_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/test/harness"
)

func tokenEntry(token, role string) string {
	return fmt.Sprintf("    - {name: %s, sha256: '%s', role: %s}", token, auth.Digest(token), role)
}

func openAs(t *testing.T, e *harness.Env, token, path string) io.Reader {
	t.Helper()
	return openStream(t, e.URL+"/api/v1"+path, "Authorization", "Bearer "+token).Body
}

// expectEnd wants the server to end a stream. A log must be cut off, so that it does not pass for whole.
func expectEnd(t *testing.T, stream io.Reader, want error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := io.Copy(io.Discard, stream)
		ended <- err
	}()
	select {
	case err := <-ended:
		if !errors.Is(err, want) {
			t.Errorf("the stream ended with %v, want %v", err, want)
		}
	case <-ctx.Done():
		t.Fatal("the stream goes on")
	}
}

func TestStreamsEndWhenTheirTokenIsRevoked(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	kept := "auth:\n  tokens:\n" + tokenEntry("kept", "admin")
	e := harness.New(t, share.Config(kept, tokenEntry("revoked", "admin"), tokenEntry("demoted", "admin")))
	e.Token = "kept"
	running := e.SubmitJob(harness.Shell("echo first; " + harness.UntilFinish + "echo last")).Name
	queued := e.SubmitJob(api.JobScheduleDescription{Suspend: true}).Name
	e.AwaitStatus(running, api.StateRunning)
	follow := "/jobs/" + running + "/logs?follow"
	keptLog := openAs(t, e, "kept", follow)
	lostLogs := []io.Reader{
		openAs(t, e, "revoked", follow),
		openAs(t, e, "demoted", follow),
		openAs(t, e, "revoked", "/jobs/"+queued+"/logs?follow"),
	}
	events := openAs(t, e, "revoked", "/events")

	if err := e.App.Reload(t.Context(), harness.Parse(t, share.Config(kept, tokenEntry("demoted", "viewer")))); err != nil {
		t.Fatal(err)
	}

	expectEnd(t, events, nil)
	for _, log := range lostLogs {
		expectEnd(t, log, io.ErrUnexpectedEOF)
	}
	share.Finish()
	expectRest(t, keptLog, "first\nlast\n")
}

func TestStreamsAndWaitsEndWhenTheirTokenExpires(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, harness.Config(fmt.Sprintf(
		"auth: {oidc: [{issuer: %q, audience: %s, caFile: %q, tokenFile: %q, roles: [{claim: sub, value: subject, role: admin}]}]}",
		issuer.URL, authtest.Audience, issuer.CAFile, issuer.TokenFile)))
	e.Token = issuer.Token(nil)
	job := e.SubmitJob(harness.Shell(harness.UntilStopped)).Name
	e.AwaitStatus(job, api.StateRunning)

	// Long enough for a busy machine to open the streams.
	e.Token = issuer.Token(map[string]any{"exp": time.Now().Add(15 * time.Second).Unix()})
	events := openAs(t, e, e.Token, "/events")
	log := openAs(t, e, e.Token, "/jobs/"+job+"/logs?follow")

	e.Expect(http.StatusUnauthorized, http.MethodGet, "/wait?timeout=1h&job="+job, nil)
	expectEnd(t, events, nil)
	expectEnd(t, log, io.ErrUnexpectedEOF)
}
