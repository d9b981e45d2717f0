package console

import (
	"bytes"
	"encoding/base64"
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
	shared := template.Must(template.New("layout.html").Funcs(functions).ParseFS(files, "templates/layout.html", "templates/parts.html"))
	names, _ := fs.Glob(files, "templates/*.page.html") // fails only for a bad pattern
	pages := map[string]*template.Template{}
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".page.html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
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

func (v *visit) render(code int, name string, page any) error {
	var text bytes.Buffer
	if err := templates()[name].Execute(&text, view{v, v.takeNotices(), page}); err != nil {
		panic(err) // a fault in a template, which the server logs and answers with 500
	}
	v.reply.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.reply.WriteHeader(code)
	_, _ = text.WriteTo(v.reply) // a visitor who has left needs no answer
	return nil
}

func (v *visit) fail(err error) {
	refused := asRefusal(err)
	if refused.Code != http.StatusUnauthorized || v.scripted {
		_ = v.render(refused.Code, "error", refused)
		return
	}
	switch {
	case v.request.Method == http.MethodPost:
		_ = v.redirect("/sign-in", "Your session has ended, so nothing was done.")
	case v.request.URL.Path == "/":
		_ = v.redirect("/sign-in")
	default:
		_ = v.redirect("/sign-in?next=" + url.QueryEscape(v.request.URL.RequestURI()))
	}
}

type deletedPage struct{ Noun, Name, List string }

// deletedOr shows an open page that its job or batch has gone, and passes on any other error.
func (v *visit) deletedOr(err error, noun, list string) error {
	// Without a role, it is the component that the API did not find.
	if !v.refresh || asRefusal(err).Code != http.StatusNotFound || v.Role() == "" {
		return err
	}
	return v.render(http.StatusNotFound, "deleted", deletedPage{Noun: noun, Name: v.name, List: v.Base() + list})
}

const (
	noticeCookie   = "batchyard_notice"
	maxNoticeBytes = 2000 // fits a cookie once encoded
)

// redirect sends the visitor to a page, which shows the notices once.
func (v *visit) redirect(address string, notices ...string) error {
	if text := strings.Join(notices, "\n"); text != "" {
		v.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString([]byte(text[:min(len(text), maxNoticeBytes)])), 60)
	}
	if v.scripted {
		// A script would follow a redirect itself, and use up the notices.
		v.reply.Header().Set("X-Console-Location", address)
		v.reply.WriteHeader(http.StatusNoContent)
		return nil
	}
	http.Redirect(v.reply, v.request, address, http.StatusSeeOther)
	return nil
}

func (v *visit) takeNotices() []string {
	cookie, err := v.request.Cookie(noticeCookie)
	if err != nil || v.refresh || v.scripted {
		return nil
	}
	v.setCookie(noticeCookie, "", -1)
	text, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return nil
	}
	return strings.Split(strings.ToValidUTF8(string(text), ""), "\n")
}
