//go:build web

package web_test

import (
	"context"
	"fmt"
	"strconv"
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
	return newTab(t, chromium, address, chromedp.WithNewBrowserContext())
}

// openSibling opens a tab that shares this one's cookies.
func (b tab) openSibling(address string) tab {
	b.t.Helper()
	return newTab(b.t, b.ctx, address)
}

func newTab(t *testing.T, parent context.Context, address string, options ...chromedp.ContextOption) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	ctx, cancel := context.WithTimeout(ctx, 2*harness.Patience)
	messages := chromedp.Console(ctx)
	read := make(chan struct{})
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
		expression := fmt.Sprintf(`document.readyState === "complete" ? "found " + document.querySelector(%q).textContent : ""`, selector)
		shown, _ := b.evaluate(expression)
		return shown
	}, func(shown string) bool { return shown != "" && strings.Contains(shown, text) })
}

// awaitValue waits for an expression to have the value.
func (b tab) awaitValue(expression, want string) {
	b.t.Helper()
	harness.Await(b.t, fmt.Sprintf("%s to be %q", expression, want), func() string {
		value, _ := b.evaluate(expression) // it fails while one page gives way to the next
		return value
	}, func(value string) bool { return value == want })
}

// awaitCount waits for a number of elements to match.
func (b tab) awaitCount(selector string, want int) {
	b.t.Helper()
	b.awaitValue(fmt.Sprintf(`document.readyState === "complete" && document.querySelectorAll(%q).length`, selector), strconv.Itoa(want))
}

// lacks checks that no visible text of the page holds the text.
func (b tab) lacks(text string) {
	b.t.Helper()
	shown := harness.Must(b.evaluate("document.body.innerText"))(b.t)
	if strings.Contains(shown, text) {
		b.t.Errorf("the page shows %q: %.2000s", text, shown)
	}
}

// signIn fills the sign-in page, and waits for the page that it leads to.
func (b tab) signIn() {
	b.t.Helper()
	b.fill("#token", token)
	b.press("#sign-in")
	b.await(".who", "ci")
}

type point struct{ X, Y float64 }

// middle brings an element into view, and says where it is.
func (b tab) middle(selector string) point {
	b.t.Helper()
	b.await(selector, "")
	script := fmt.Sprintf(`(element => {
		element.scrollIntoView({block: "center"});
		const box = element.getBoundingClientRect();
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2};
	})(document.querySelector(%q))`, selector)
	return harness.Must(chromedp.Run(b.ctx, chromedp.Evaluate[point](script)))(b.t)
}

// click clicks with the mouse. The second click of a double-click has the count 2.
func (b tab) click(at point, count int) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(count)))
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
