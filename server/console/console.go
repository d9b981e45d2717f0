// Package console is the web console and the API reference. It is a client of
// the public API, and calls it with each visitor's own token.
package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard/internal/auth"
)

//go:embed templates assets
var files embed.FS

// contentPolicy lets a page use only the console's own files, so that text from a job can never run as a script.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Names go into the API's paths, where a dot would lead to another route. So no name starts with one.
const (
	componentPath = "/console/{component:[a-z0-9-]+}"
	batchPath     = componentPath + "/batches/{name:[A-Za-z0-9-]+}"
	jobPath       = componentPath + "/jobs/{name:[A-Za-z0-9-]+}"
	schedulePath  = componentPath + "/schedules/{name:[a-z0-9][a-z0-9._-]*}"
)

// A Backend is what the console needs of the server.
type Backend struct {
	// API serves /api/v1 and /components/{name}/api/v1.
	API http.Handler
	// MayReusePods says whether a component accepts reusePods, which the API does not show to a viewer.
	MayReusePods func(r *http.Request, component string) bool
	// Providers lists the issuers that sign people in.
	Providers func(r *http.Request) []auth.Provider
	// LogFault adds a cause that the visitor may not see to the request's line in the log.
	LogFault func(r *http.Request, err error)
}

// Mount adds the console's routes.
func Mount(router chi.Router, backend Backend) {
	// open serves a page without first asking who the visitor is. The API still checks each call that it makes.
	open := func(serve func(*visit) error) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			v := newVisit(w, r, backend)
			if err := serve(v); err != nil {
				v.fail(err)
			}
		}
	}
	// signedIn serves a page that needs the visitor's name and roles.
	signedIn := func(serve func(*visit) error) http.HandlerFunc {
		return open(func(v *visit) error {
			if err := v.identify(); err != nil {
				return err
			}
			return serve(v)
		})
	}

	forgeries := http.NewCrossOriginProtection()
	forgeries.SetDenyHandler(open(func(*visit) error {
		return refuse(http.StatusForbidden, "A page of another site sent this form, so nothing was done.")
	}))
	r := router.With(secureHeaders, forgeries.Handler)

	r.Get("/assets/{file}", open(sendAsset))
	r.Get("/docs", open(showReference))
	r.Handle("/docs/api/v1/*", open(relayToAPI))
	r.Handle("/docs/components/{component:[a-z0-9-]+}/api/v1/*", open(relayToAPI))
	r.Get("/sign-in", open(showSignIn))
	r.Post("/sign-in", open(signInWithToken))
	r.Get(startPath, open(startSignIn))
	r.Get(callbackPath, open(finishSignIn))
	r.Post("/sign-out", open(signOut))

	r.Get("/", signedIn(showOverview))
	r.Get(componentPath+"/submit", signedIn(showSubmit))
	r.Post(componentPath+"/submit", signedIn(submit))
	r.Post(componentPath+"/pause", signedIn(pause))
	r.Post(componentPath+"/unpause", signedIn(unpause))
	r.Get(componentPath+"/selection", signedIn(showSelection))
	r.Post(componentPath+"/selection", signedIn(changeSelection))
	r.Get(componentPath+"/usage", signedIn(showUsage))
	r.Get(componentPath+"/usage/csv", open(sendUsage))
	r.Get(componentPath+"/batches", signedIn(showBatches))
	r.Get(batchPath, signedIn(showBatch))
	r.Get(batchPath+"/results", open(sendResults))
	r.Post(batchPath+"/{action}", signedIn(actOnBatch))
	r.Get(componentPath+"/jobs", signedIn(showJobs))
	r.Get(jobPath, signedIn(showJob))
	r.Get(jobPath+"/log", open(sendLog))
	r.Get(jobPath+"/payload", open(sendPayload))
	r.Get(jobPath+"/file", open(sendOutput))
	r.Get(jobPath+"/preview", open(sendPreview))
	r.Post(jobPath+"/{action}", signedIn(actOnJob))
	r.Get(componentPath+"/schedules", signedIn(showSchedules))
	r.Get(componentPath+"/new-schedule", signedIn(showNewSchedule))
	r.Post(componentPath+"/new-schedule", signedIn(saveSchedule))
	r.Get(schedulePath, signedIn(showSchedule))
	r.Get(schedulePath+"/edit", signedIn(showEditSchedule))
	r.Post(schedulePath+"/edit", signedIn(saveSchedule))
	r.Post(schedulePath+"/{action}", signedIn(actOnSchedule))

	// People shorten and mistype addresses.
	r.Get("/console", open(func(v *visit) error { return v.redirect("/") }))
	r.Get(componentPath, open(func(v *visit) error { return v.redirect(v.Base() + "/batches") }))
	r.Get("/console/*", open(func(*visit) error {
		return refuse(http.StatusNotFound, "The console has no such page.")
	}))
}

func secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

// sendAsset serves a script, a style sheet or an image.
// Browsers check its ETag on each use, so that they never run an old script after an upgrade.
func sendAsset(v *visit) error {
	name := "assets/" + chi.URLParam(v.request, "file")
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return refuse(http.StatusNotFound, "The console has no such file.")
	}
	v.reply.Header().Set("Cache-Control", "no-cache")
	v.reply.Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(content)))
	http.ServeFileFS(v.reply, v.request, files, name)
	return nil
}
