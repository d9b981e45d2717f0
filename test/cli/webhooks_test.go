package cli_test

import (
	"strings"
	"testing"
)

func TestFailedWebhooksAreListedAndSentAgain(t *testing.T) {
	c := user(t, "webhooks")
	name := c.submit(`{"suspend": true, "jobScheduleDescriptions": [{}]}`)
	var listed result
	poll(func() bool {
		listed = c.ok("webhooks", "failed")
		return strings.Contains(listed.stdout, name)
	})
	listed.prints(name+" Create", "500")

	webhookAccepts.Store(true)
	c.ok("webhooks", "retry", "@latest")
	if !poll(func() bool { return webhookAccepted.Load() > 0 }) {
		t.Error("the delivery never arrived")
	}
}
