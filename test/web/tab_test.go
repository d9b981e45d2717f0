//go:build web

package web_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/test/harness"
)

// A tab has its own cookies. An uncaught exception, or a breach of the content policy, fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, address string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(chromium, chromedp.WithNewBrowserContext())
	ctx, cancel := context.WithTimeout(ctx, 2*harness.Patience)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.Text, "Content Security Policy")) {
				t.Errorf("the browser says: %s", message)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); cancel(); <-read })
	// Only one window has the focus, and tests run side by side.
	harness.Must(chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))(t)
	b := tab{t, ctx}
	b.do(chromedp.Navigate(address))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// evaluate gives an expression's value as text.
func (b tab) evaluate(expression string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
}

func (b tab) want(expression, want string) {
	b.t.Helper()
	if got := harness.Must(b.evaluate(expression))(b.t); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await waits for an element of a loaded page to hold the text.
func (b tab) await(selector, text string) {
	b.t.Helper()
	harness.Await(b.t, fmt.Sprintf("%q in %s", text, selector), func() string {
		// It fails while one page gives way to the next.
		shown, _ := b.evaluate(fmt.Sprintf(`document.readyState === "complete" ? "found " + document.querySelector(%q).textContent : ""`, selector))
		return shown
	}, func(shown string) bool { return shown != "" && strings.Contains(shown, text) })
}

// press works a link or a button by keyboard.
func (b tab) press(selector string) {
	b.t.Helper()
	b.focus(selector)
	b.do(chromedp.KeyEvent("\r"))
}

func (b tab) focus(selector string) {
	b.t.Helper()
	b.await(selector, "")
	b.want(fmt.Sprintf(`(e => (e.focus(), e === document.activeElement))(document.querySelector(%q))`, selector), "true")
}

func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.await(selector, "")
	b.want(fmt.Sprintf(`document.querySelector(%q).value = %s`, selector, harness.JSON(text)), text)
}
