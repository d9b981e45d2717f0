package console

import (
	"encoding/base64"
	"net/http"
	"strings"
)

// A notice, such as "You suspended this batch.", travels in a cookie to the page that a form redirects to.
const (
	noticeCookie   = "batchyard_notice"
	maxNoticeBytes = 2000 // fits a cookie once encoded
	noticeSeconds  = 60
)

// redirect sends the visitor to a page, which shows the notices once.
func (v *visit) redirect(address string, notices ...string) error {
	if text := strings.Join(notices, "\n"); text != "" {
		text = text[:min(len(text), maxNoticeBytes)]
		v.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString([]byte(text)), noticeSeconds)
	}
	if v.scripted {
		// A script would follow a redirect itself, and use up the notices. So it is told where to send the browser.
		v.reply.Header().Set("X-Console-Location", address)
		v.reply.WriteHeader(http.StatusNoContent)
		return nil
	}
	http.Redirect(v.reply, v.request, address, http.StatusSeeOther)
	return nil
}

// takeNotices reads the notices and deletes their cookie. A script's request leaves them for the page that follows.
func (v *visit) takeNotices() []string {
	cookie, err := v.request.Cookie(noticeCookie)
	if err != nil || v.refresh || v.scripted {
		return nil
	}
	v.deleteCookie(noticeCookie)
	text, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return nil
	}
	// The cut at maxNoticeBytes may have split a character.
	return strings.Split(strings.ToValidUTF8(string(text), ""), "\n")
}
