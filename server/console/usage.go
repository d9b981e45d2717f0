package console

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A usageQuery is what the address asks for, with the defaults filled in.
type usageQuery struct{ Since, Until, By string }

func (v *visit) usageQuery() usageQuery {
	return usageQuery{
		Since: cmp.Or(v.Query.Get("since"), v.FirstOfLast(30)),
		Until: cmp.Or(v.Query.Get("until"), v.FirstOfLast(1)),
		By:    cmp.Or(v.Query.Get("by"), "owner"),
	}
}

// FirstOfLast gives the first date of a period of some days that ends today. Usage is summed by days in UTC.
func (v *visit) FirstOfLast(days int) string {
	return v.Now.UTC().AddDate(0, 0, 1-days).Format(time.DateOnly)
}

func (q usageQuery) params(daily bool) *api.GetUsageParams {
	return &api.GetUsageParams{Since: &q.Since, Until: &q.Until, By: &q.By, Daily: &daily}
}

// Label is the one that the rows are summed by, or "" if they are by owner.
func (q usageQuery) Label() string {
	_, label, _ := strings.Cut(q.By, "label:")
	return label
}

type usagePage struct {
	usageQuery
	section
	Labels    []string // those that can be summed by
	Budgets   []budget
	Resources []usageResource
	Charted   usageResource
	Chart     usageChart
	Table     listing[api.UsageRow]
	Total     api.UsageRow
	Problem   *errorReply
}

// Download is the address of the same sums as CSV, under the component's pages.
func (p usagePage) Download(daily bool) string {
	query := url.Values{"since": {p.Since}, "until": {p.Until}, "by": {p.By}, "daily": {strconv.FormatBool(daily)}}
	return "/usage/csv?" + query.Encode()
}

func showUsage(v *visit) error {
	component, err := v.readComponent()
	if err != nil {
		return err
	}
	page := usagePage{
		usageQuery: v.usageQuery(),
		// The budgets are live. Sums of whole days need not be read more than once a minute.
		section: v.sectionAt(v.Now.UTC().Format("2006-01-02T15:04")),
		Labels:  component.UsageLabels,
		Budgets: budgetsOf(component.Budgets),
	}
	if page.Unchanged {
		return v.render(http.StatusOK, "usage", page)
	}
	err = v.readUsage(&page)
	if err != nil {
		// A period or a label that the API refuses is shown beside the form, where it can be corrected.
		page.Problem = asErrorReply(err)
		if page.Problem.Code != http.StatusUnprocessableEntity {
			return err
		}
	}
	return v.render(http.StatusOK, "usage", page)
}

// readUsage fills the table and then the chart, which takes a second read with a row for each day.
func (v *visit) readUsage(page *usagePage) error {
	rows, err := read[[]api.UsageRow](v.api().GetUsage(v.ctx, page.params(false)))
	if err != nil || len(rows) == 0 {
		return err
	}
	page.Total = totalOf(rows)
	page.Resources = resourcesOf(page.Total)
	page.Charted = chooseResource(page.Resources, usageResource(v.Query.Get("resource")))
	slices.SortStableFunc(rows, func(a, b api.UsageRow) int { return cmp.Compare(page.Charted.hours(b), page.Charted.hours(a)) })
	page.Table = pageOf(rows, v.offset())

	daily, err := read[[]api.UsageRow](v.api().GetUsage(v.ctx, page.params(true)))
	if err != nil {
		return err
	}
	page.Chart = newUsageChart(page.usageQuery, page.Charted, rows, daily)
	return nil
}

func sendUsage(v *visit) error {
	params := v.usageQuery().params(v.Query.Get("daily") == "true")
	params.Format = new("csv")
	response, err := checkOK(v.api().GetUsage(v.ctx, params))
	if err != nil {
		return err
	}
	v.name = v.Component + "-usage"
	return v.download(response, ".csv")
}

func totalOf(rows []api.UsageRow) api.UsageRow {
	total := api.UsageRow{ResourceSeconds: map[string]float64{string(runTime): 0}}
	for _, row := range rows {
		total.Jobs += row.Jobs
		for resource, seconds := range row.ResourceSeconds {
			total.ResourceSeconds[resource] += seconds
		}
	}
	return total
}

// usageName is what a row is called. Its key is empty for jobs that lack the label, or whose submitter is not known.
func usageName(row api.UsageRow) string { return cmp.Or(row.Key, "(none)") }

// A usageResource is a key of resourceSeconds.
type usageResource string

const runTime usageResource = "jobs"

// resourcesOf puts the run time first, and the rest by name.
func resourcesOf(total api.UsageRow) []usageResource {
	resources := []usageResource{runTime}
	for _, name := range slices.Sorted(maps.Keys(total.ResourceSeconds)) {
		if usageResource(name) != runTime {
			resources = append(resources, usageResource(name))
		}
	}
	return resources
}

// chooseResource gives the wanted one if it was used. Otherwise it gives what is likely to cost most: a device, or else CPU.
func chooseResource(resources []usageResource, wanted usageResource) usageResource {
	if slices.Contains(resources, wanted) {
		return wanted
	}
	for _, resource := range resources {
		if strings.Contains(string(resource), "/") {
			return resource
		}
	}
	if slices.Contains(resources, "cpu") {
		return "cpu"
	}
	return runTime
}

// Title heads the resource's column.
func (r usageResource) Title() string {
	if r == runTime {
		return "Run time"
	}
	return string(r)
}

func (r usageResource) inBytes() bool {
	return r == "memory" || r == "ephemeral-storage" || strings.HasPrefix(string(r), "hugepages-")
}

// Unit is that of Amount.
func (r usageResource) Unit() string {
	switch {
	case r == runTime:
		return "hours"
	case r == "cpu":
		return "core-hours"
	case r.inBytes():
		return "GiB-hours"
	default:
		return "device-hours"
	}
}

func (r usageResource) hours(row api.UsageRow) float64 {
	hours := row.ResourceSeconds[string(r)] / 3600
	if r.inBytes() {
		return hours / (1 << 30)
	}
	return hours
}

// Amount is how much of the resource a row has used.
func (r usageResource) Amount(row api.UsageRow) string { return hoursText(r.hours(row)) }

// hoursText has two decimals always, so that a column's digits line up.
func hoursText(hours float64) string {
	hundredths := int(math.Round(100 * hours))
	switch {
	case hours == 0:
		return "–"
	case hundredths == 0:
		return "<0.01"
	}
	return number(hundredths/100) + "." + strconv.Itoa(100 + hundredths%100)[1:]
}
