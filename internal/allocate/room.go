package allocate

import "github.com/batchyard/batchyard/internal/batch"

// Room is how many more attempts or runners a batch may start, up to most.
//
// It is an upper bound, because the count of waiting jobs includes those that are held, backing off
// or claimed already. The claim finds out how many are really queued.
func Room(b *batch.Batch, most int) int32 {
	if !b.Launchable() {
		return 0
	}
	room := int32(min(b.Backlog(), most))
	if slots := b.MostSlots(); slots > 0 {
		room = max(0, min(room, slots-b.Live))
	}
	return room
}
