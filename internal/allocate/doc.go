// Package allocate decides how many attempts may be live, and who gets each free
// slot. It does no I/O and reads no clock.
//
// A live attempt holds one slot. Queued jobs come in lanes, one for each batch and
// shape, and the lanes of one component and shape draw on the same pool. The worker
// reads the usage and the lanes from the store, calls [Allocator.Allocate], and has
// the store claim an attempt for each slot that was granted.
//
//   - usage.go counts the live attempts of each pool and component.
//   - limits.go says whether a pool may start another attempt.
//   - room.go says how many more attempts one batch may start.
//   - explain.go says which limit holds a job back, for its status.
//   - allocate.go shares the free slots among the lanes.
//   - reclaim.go says which runners should give their slots up.
package allocate
