package console

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/batchyard/batchyard/api"
)

const (
	// Live updates read a batch's metrics again only if that takes no more than this.
	maxLiveJobs  = 1000
	maxLiveBytes = 4 << 20
	// reportPeriod is how often they do so for the reports of running jobs, which change nothing in the batch's status.
	reportPeriod = 10 * time.Second
)

// largeTables makes visitors take turns, since each table of a large batch may take maxTableBytes.
var largeTables = semaphore.NewWeighted(2)

// A metricsView is a batch's metrics as a plot and as one page of a table. It has no version if it is not kept live.
type metricsView struct {
	section
	Parameters []column
	Metrics    []column

	Jobs       listing[metricsRow]
	SortedBy   column
	Descending bool
	Plot       plot

	JobsRead       int
	JobsLeftOut    bool
	ColumnsLeftOut bool
}

func (v *visit) readMetrics(b api.BatchStatus) (*metricsView, error) {
	current := v.sectionAt(metricsVersion(b, v.Role(), v.Now))
	notLive := v.refresh && v.shownVersion == ""
	if current.Unchanged || notLive {
		return &metricsView{section: section{Unchanged: true}}, nil
	}
	large := b.Counts.Total > maxLiveJobs
	if large {
		if err := largeTables.Acquire(v.ctx, 1); err != nil {
			return nil, err
		}
		defer largeTables.Release(1)
	}
	reader, err := v.readMetricsTable()
	if err != nil {
		return nil, err
	}
	view := v.arrangeMetrics(reader.table)
	view.JobsLeftOut = reader.cut
	if !large && !reader.cut && reader.bytesRead <= maxLiveBytes {
		view.section = current
	}
	return view, nil
}

// metricsVersion changes whenever what the visitor would see of a batch's metrics may have.
func metricsVersion(b api.BatchStatus, role api.Role, now time.Time) string {
	changed := timeOf(b.Updated)
	if b.Counts.Active > 0 {
		changed = now.Truncate(reportPeriod)
	}
	c := b.Counts
	return fmt.Sprint([]any{role, changed.Unix(), b.Restart, c.Total, c.Active, c.Succeeded, c.Failed, c.Stopped})
}

// arrangeMetrics sorts and plots a table as the address asks. The view keeps no hold on the table's memory.
func (v *visit) arrangeMetrics(table *metricsTable) *metricsView {
	view := &metricsView{
		Parameters:     table.parameterColumns(),
		Metrics:        table.metricColumns(),
		Descending:     v.Query.Get("order") == "desc",
		JobsRead:       len(table.rows),
		ColumnsLeftOut: table.columnsLeftOut,
	}
	if len(view.Metrics) == 0 {
		return view
	}
	columns := slices.Concat([]column{byIndex}, view.Parameters, view.Metrics)
	view.SortedBy = findColumn(columns, v.Query.Get("sort"), byIndex)
	page := pageOf(table.sorted(view.SortedBy, view.Descending), v.offset())
	view.Jobs.Next = page.Next
	for _, row := range page.Rows {
		view.Jobs.Rows = append(view.Jobs.Rows, *row)
	}

	x := findColumn(columns, v.Query.Get("x"), table.firstVarying(view.Parameters))
	y := findColumn(view.Metrics, v.Query.Get("y"), view.Metrics[0])
	view.Plot = newPlot(table.rows, x, y)
	return view
}

// Columns are those of the table, after the job's own.
func (m *metricsView) Columns() []column { return slices.Concat(m.Parameters, m.Metrics) }

// Order is a column's aria-sort.
func (m *metricsView) Order(key string) string {
	switch {
	case key != m.SortedBy.Key:
		return "none"
	case m.Descending:
		return "descending"
	}
	return "ascending"
}

// NextOrder is the `order` in the address that a click on a column's heading leads to.
func (m *metricsView) NextOrder(key string) string {
	if m.Order(key) == "ascending" {
		return "desc"
	}
	return ""
}

// ColumnLimits says in words how many columns a table may have.
func (*metricsView) ColumnLimits() string {
	return fmt.Sprintf("the first %d metrics and %d parameters", maxMetricColumns, maxParameterColumns)
}
