//go:build web

package web_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// choose puts a file into a file field, as the browser's dialog would.
func (b tab) choose(selector, name string, content []byte) {
	b.t.Helper()
	b.await(selector, "")
	b.want(fmt.Sprintf(`(field => {
		const chosen = new DataTransfer();
		chosen.items.add(new File([Uint8Array.from(atob(%q), c => c.charCodeAt(0))], %q));
		field.files = chosen.files;
		return field.dispatchEvent(new Event("change"));
	})(document.querySelector(%q))`, base64.StdEncoding.EncodeToString(content), name, selector), "true")
}

// attach chooses a file on the submit page, and waits for its upload to end.
func (b tab) attach(name string, content []byte) {
	b.t.Helper()
	b.choose("#attach", name, content)
	b.awaitValue(`document.querySelector("#send").disabled`, "false")
}

// wantDownload checks that the browser would save what is at an address, and not show it. Nothing is saved.
func (b tab) wantDownload(address string) {
	b.t.Helper()
	harness.Must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior:         browser.SetDownloadBehaviorBehaviorDeny,
		BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	}))(b.t)
	navigation := harness.Must(chromedp.Call(b.ctx, page.Navigate, page.NavigateParams{URL: address}))(b.t)
	if !navigation.IsDownload {
		b.t.Errorf("%s is not a download: %+v", address, navigation)
	}
}

func smallPNG(t *testing.T) []byte {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 30, 20))); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func TestAttachedFilesComeBackAsOutputsWithPreviews(t *testing.T) {
	t.Parallel()
	e := guarded(t, "files: {maxFileBytes: 1000}")
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><script>localStorage.ran = "yes"</script></svg>`
	longName := strings.Repeat("long", 50) + ".png"
	b := openTab(t, e.URL+submitPage)
	b.signIn()
	b.fill("#request", `suspend: true
defaultRadixJobComponentConfig:
    command: [sh, -c, 'cp * $BATCHYARD_OUTPUT_DIR']
    outputs: true
jobScheduleDescriptions: [{}]`)

	b.attach("large.bin", make([]byte, 1001))
	b.await("#attached", "large.bin is over the limit of 1,000 bytes")
	b.attach("drawing.svg", []byte(drawing))
	b.attach(longName, smallPNG(t))
	b.press("#send")
	b.press("a.row")
	b.await("#why", "Suspended")
	job := harness.Decode[[]api.JobStatus](t, e.Get("/jobs"))[0]
	e.Post("/batches/"+job.BatchName+"/resume", nil)

	b.await("#outputs", "2 files")
	b.await("#input-files", "drawing.svg")
	b.middle("#previews") // images load as they come into view
	const widths = `[...document.querySelectorAll("#previews img")].map(image => image.naturalWidth)`
	b.awaitValue(widths, "40,30")

	// An update that leaves the outputs out takes nothing from the page.
	b.await("#standing", "Succeeded")
	b.want(`document.title = "stale"`, "stale")
	b.awaitValue(`document.title === "stale"`, "false")
	b.want(widths, "40,30")
	b.do(chromedp.EmulateViewport(360, 740))
	b.want(`document.documentElement.scrollWidth - document.documentElement.clientWidth`, "0")

	b.wantDownload(harness.Must(b.evaluate(`document.querySelector('#previews [title="drawing.svg"]').href`))(t))
	b.press(`#previews [title$=".png"]`)
	b.awaitValue(`document.contentType`, "image/png")

	b.do(chromedp.Navigate(e.URL + "/docs#getJobFile"))
	b.want(`localStorage.ran`, "undefined")
	b.fill("#getJobFile [name=jobName]", job.Name)
	b.fill("#getJobFile [name=path]", "drawing.svg")
	b.press("#getJobFile .primary")
	b.await("#getJobFile .log", drawing)
	b.fill("#getJobFile [name=path]", longName)
	b.press("#getJobFile .primary")
	b.await("#getJobFile output", "The reply is not text")

	b.press("#createFile summary")
	b.choose("#createFile [type=file]", "picture.png", smallPNG(t))
	b.press("#createFile .primary")
	b.await("#createFile .log", fmt.Sprintf(`"size": %d`, len(smallPNG(t))))
	b.await("#createFile .command", "--data-binary '@picture.png'")
}
