package console

import (
	"bytes"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
)

// templates has each page by name, parsed together with the layout and the shared parts.
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.New("layout.html").Funcs(functions)
	shared = template.Must(shared.ParseFS(files,
		"templates/layout.html", "templates/parts.html", "templates/outputs.html", "templates/metrics.html",
		"templates/sharing.html", "templates/clusters.html", "templates/ranks.html", "templates/editor.html",
		"templates/later.html"))
	pageFiles, _ := fs.Glob(files, "templates/*.page.html") // fails only for a bad pattern
	pages := map[string]*template.Template{}
	for _, file := range pageFiles {
		name := strings.TrimSuffix(path.Base(file), ".page.html")
		page := template.Must(shared.Clone())
		pages[name] = template.Must(page.ParseFS(files, file))
	}
	return pages
})

// A view is what a template is given.
type view struct {
	*visit
	Notices []string
	Page    any
}

// Showing gives a shared part its own data.
func (v view) Showing(page any) view {
	v.Page = page
	return v
}

// render sends the page templates/NAME.page.html. It always returns nil, so that a handler can end with it.
func (v *visit) render(code int, name string, page any) error {
	var text bytes.Buffer
	notices := v.takeNotices()
	if err := templates()[name].Execute(&text, view{visit: v, Notices: notices, Page: page}); err != nil {
		panic(err) // a fault in a template, which the server logs and answers with 500
	}
	v.reply.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.reply.WriteHeader(code)
	_, _ = text.WriteTo(v.reply) // a visitor who has left needs no answer
	return nil
}

// fail shows an error. A visitor who is not signed in is sent to sign in instead, unless a script made the request.
func (v *visit) fail(err error) {
	problem := asErrorReply(err)
	switch {
	case problem.Code != http.StatusUnauthorized || v.scripted:
		_ = v.render(problem.Code, "error", problem)
	case v.request.Method == http.MethodPost:
		_ = v.redirect("/sign-in", "Your session has ended, so nothing was done.")
	case v.request.URL.Path == "/":
		_ = v.redirect("/sign-in")
	default:
		_ = v.redirect("/sign-in?next=" + url.QueryEscape(v.request.URL.RequestURI()))
	}
}

type deletedPage struct{ Noun, Name, List string }

// deletedOr shows an open page that its job, batch or schedule has gone, and passes on any other error.
func (v *visit) deletedOr(err error, noun, list string) error {
	// If the visitor has no role here, a 404 means that the component is unknown.
	deleted := asErrorReply(err).Code == http.StatusNotFound && v.Role() != ""
	if !v.refresh || !deleted {
		return err
	}
	return v.render(http.StatusNotFound, "deleted", deletedPage{Noun: noun, Name: v.name, List: v.Base() + list})
}
