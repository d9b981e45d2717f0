package store

// listenMark follows this version's LISTEN, so that the same statement without it shows a replica of 1.0.0.
const listenMark = ` /* knows runners */`

// refuseBesideFirstRelease keeps rows that 1.0.0 would misread out of the database during a rolling upgrade.
//
// Each replica keeps one session that only listens, and Postgres shows a session's last statement. That
// session may be cut for a moment, so the lease is checked too. A trigger then keeps 1.0.0 from taking it.
func refuseBesideFirstRelease(t *tx, feature string) error {
	var connected bool
	err := t.scanRow(`
		SELECT (SELECT expires > now() AND epoch <> epoch_with_runners FROM lease FOR KEY SHARE)
			OR EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()
				AND query = (SELECT format('LISTEN "batchyard %s"', id) FROM installation))`,
		nil, &connected)
	if err == nil && connected {
		return refuse(Upgrading, "%s cannot be used while a replica of Batchyard 1.0.0 is running; try again after the upgrade", feature)
	}
	return err
}
