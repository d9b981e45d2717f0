package auth

import (
	"hash/crc32"
	"time"

	"golang.org/x/time/rate"
)

const (
	exchangesPerSecond       = 20
	exchangesPerSecondOfPeer = 4
	// exchangeBurstSeconds is how many seconds' worth may come at once.
	exchangeBurstSeconds = 5
	// peerGroups bounds the memory, however many addresses there are. A few addresses share each group.
	peerGroups = 256
)

// An exchangeLimit bounds the requests to one issuer's token endpoint, which anyone can cause with a made-up sign-in.
// One address gets only a part of the whole, so a flood from it leaves room for others. A refusal costs nothing,
// so there is room again within a second after a flood ends.
type exchangeLimit struct {
	all    *rate.Limiter
	byPeer [peerGroups]*rate.Limiter
}

func newExchangeLimit() *exchangeLimit {
	limit := &exchangeLimit{all: rate.NewLimiter(exchangesPerSecond, exchangesPerSecond*exchangeBurstSeconds)}
	for i := range limit.byPeer {
		limit.byPeer[i] = rate.NewLimiter(exchangesPerSecondOfPeer, exchangesPerSecondOfPeer*exchangeBurstSeconds)
	}
	return limit
}

// allow counts a request from an address, if there is room for it.
func (l *exchangeLimit) allow(peer string, now time.Time) bool {
	group := l.byPeer[crc32.ChecksumIEEE([]byte(peer))%peerGroups]
	return group.AllowN(now, 1) && l.all.AllowN(now, 1)
}
