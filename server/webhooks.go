package server

import (
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// GetFailedDeliveries lists the webhooks whose last try failed.
func (s *Server) GetFailedDeliveries(_ http.ResponseWriter, r *http.Request, params api.GetFailedDeliveriesParams) {
	c := callOf(r)
	var p parser
	limit := p.limit(params.Limit)
	if err := p.err(); err != nil {
		c.fail(err)
		return
	}
	page, next, err := s.store.FailedDeliveries(c.ctx, c.component.Name, orElse(params.Cursor, ""), limit)
	c.linkNext(next)
	c.answer(page, err)
}

// RetryFailedDeliveries makes failed webhooks due at once.
func (s *Server) RetryFailedDeliveries(_ http.ResponseWriter, r *http.Request, params api.RetryFailedDeliveriesParams) {
	c := callOf(r)
	switch {
	case params.Batch != nil && strings.TrimSpace(*params.Batch) == "":
		c.fail(invalid("batch", "is empty; leave it out to mean every batch"))
	case c.component.Notifications.Webhook == "":
		c.fail(refuse(http.StatusConflict, "component %s has no notifications.webhook to send to", c.component.Name))
	default:
		count, err := c.retryDeliveries(orElse(params.Batch, ""))
		c.acknowledge(err, "failed deliveries to be sent again: %d", count)
	}
}

func (c *call) retryDeliveries(batchName string) (count int, err error) {
	release, err := c.server.store.AdmitSweep(c.ctx, c.component.Name)
	if err != nil {
		return 0, err
	}
	defer release()
	return c.server.store.RetryDeliveries(c.ctx, c.component.Name, batchName)
}
