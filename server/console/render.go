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
	if refused.Code != http.StatusUnauthorized {
		_ = v.render(refused.Code, "error", refused)
		return
	}
	address := "/sign-in"
	if v.request.Method == http.MethodGet && v.request.URL.Path != "/" {
		address += "?next=" + url.QueryEscape(v.request.URL.RequestURI())
	}
	_ = v.redirect(address)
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
	http.Redirect(v.reply, v.request, address, http.StatusSeeOther)
	return nil
}

func (v *visit) takeNotices() []string {
	cookie, err := v.request.Cookie(noticeCookie)
	if err != nil || v.refresh {
		return nil
	}
	v.setCookie(noticeCookie, "", -1)
	text, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return nil
	}
	return strings.Split(strings.ToValidUTF8(string(text), ""), "\n")
}
