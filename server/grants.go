package server

import (
	"github.com/batchyard/batchyard/api"
)

// A route is a method and a path pattern of openapi.yaml.
type route struct{ method, pattern string }

// A grant says who may use a route.
type grant struct {
	role api.Role  // the lowest role, in the request's component, that may use it
	jobs jobAccess // whether a job's own token may use it
}

// anyone takes the place of a role on the routes that show each caller only their own components.
const anyone api.Role = "anyone"

// A jobAccess is what a job's own token may do on a route.
type jobAccess int

const (
	// jobsNever closes the route to jobs.
	jobsNever jobAccess = iota
	// jobsOnThemselves requires the job in the path to be the caller.
	jobsOnThemselves
	// jobsOnChildren requires the job or batch in the path to be one that the caller submitted.
	// If the path names neither, the route's handler must confine itself to the children of call.parent.
	jobsOnChildren
)

// grants must list every route of openapi.yaml, which TestTablesFollowTheContract checks.
// A route that is missing is closed to all.
var grants = map[route]grant{
	{"GET", "/me"}:         {anyone, jobsNever},
	{"GET", "/components"}: {anyone, jobsNever},
	{"GET", "/clusters"}:   {anyone, jobsNever},

	{"GET", "/jobs"}:                               {api.RoleViewer, jobsOnChildren},
	{"GET", "/jobs/{jobName}"}:                     {api.RoleViewer, jobsOnChildren},
	{"GET", "/jobs/{jobName}/attempts"}:            {api.RoleViewer, jobsOnChildren},
	{"GET", "/batches"}:                            {api.RoleViewer, jobsOnChildren},
	{"GET", "/batches/{batchName}"}:                {api.RoleViewer, jobsOnChildren},
	{"GET", "/batches/{batchName}/jobs"}:           {api.RoleViewer, jobsOnChildren},
	{"GET", "/batches/{batchName}/jobs/{jobName}"}: {api.RoleViewer, jobsOnChildren},
	{"GET", "/wait"}:                               {api.RoleViewer, jobsOnChildren},
	{"GET", "/me/latest"}:                          {api.RoleViewer, jobsOnChildren},
	{"GET", "/deleted"}:                            {api.RoleViewer, jobsOnChildren},
	{"GET", "/usage"}:                              {api.RoleViewer, jobsNever},
	{"GET", "/schedules"}:                          {api.RoleViewer, jobsNever},
	{"GET", "/schedules/{scheduleName}"}:           {api.RoleViewer, jobsNever},
	{"GET", "/events"}:                             {api.RoleViewer, jobsNever},

	{"GET", "/jobs/{jobName}/payload"}:                   {api.RoleSubmitter, jobsOnChildren},
	{"GET", "/jobs/{jobName}/logs"}:                      {api.RoleSubmitter, jobsOnChildren},
	{"GET", "/jobs/{jobName}/files"}:                     {api.RoleSubmitter, jobsOnChildren},
	{"GET", "/jobs/{jobName}/file"}:                      {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/files"}:                                   {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/files/reuse"}:                             {api.RoleSubmitter, jobsOnChildren},
	{"GET", "/batches/{batchName}/results"}:              {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/jobs"}:                                    {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/jobs/{jobName}/stop"}:                     {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/batches"}:                                 {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/batches/{batchName}/jobs"}:                {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/batches/{batchName}/close"}:               {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/batches/{batchName}/stop"}:                {api.RoleSubmitter, jobsOnChildren},
	{"POST", "/batches/{batchName}/jobs/{jobName}/stop"}: {api.RoleSubmitter, jobsOnChildren},

	{"POST", "/jobs/stop"}:                   {api.RoleSubmitter, jobsNever},
	{"POST", "/jobs/{jobName}/restart"}:      {api.RoleSubmitter, jobsNever},
	{"POST", "/jobs/{jobName}/suspend"}:      {api.RoleSubmitter, jobsNever},
	{"POST", "/jobs/{jobName}/resume"}:       {api.RoleSubmitter, jobsNever},
	{"POST", "/jobs/{jobName}/copy"}:         {api.RoleSubmitter, jobsNever},
	{"DELETE", "/jobs/{jobName}"}:            {api.RoleSubmitter, jobsNever},
	{"POST", "/batches/stop"}:                {api.RoleSubmitter, jobsNever},
	{"POST", "/batches/{batchName}/restart"}: {api.RoleSubmitter, jobsNever},
	{"POST", "/batches/{batchName}/suspend"}: {api.RoleSubmitter, jobsNever},
	{"POST", "/batches/{batchName}/resume"}:  {api.RoleSubmitter, jobsNever},
	{"POST", "/batches/{batchName}/copy"}:    {api.RoleSubmitter, jobsNever},
	{"PATCH", "/batches/{batchName}"}:        {api.RoleSubmitter, jobsNever},
	{"DELETE", "/batches/{batchName}"}:       {api.RoleSubmitter, jobsNever},

	{"PUT", "/schedules/{scheduleName}"}:          {api.RoleSubmitter, jobsNever},
	{"DELETE", "/schedules/{scheduleName}"}:       {api.RoleSubmitter, jobsNever},
	{"POST", "/schedules/{scheduleName}/run"}:     {api.RoleSubmitter, jobsNever},
	{"POST", "/schedules/{scheduleName}/suspend"}: {api.RoleSubmitter, jobsNever},
	{"POST", "/schedules/{scheduleName}/resume"}:  {api.RoleSubmitter, jobsNever},

	{"POST", "/stop"}:    {api.RoleSubmitter, jobsNever},
	{"POST", "/suspend"}: {api.RoleSubmitter, jobsNever},
	{"POST", "/resume"}:  {api.RoleSubmitter, jobsNever},
	{"POST", "/delete"}:  {api.RoleSubmitter, jobsNever},

	{"POST", "/pause"}:                 {api.RoleAdmin, jobsNever},
	{"POST", "/unpause"}:               {api.RoleAdmin, jobsNever},
	{"PUT", "/jobs/{jobName}/report"}:  {api.RoleAdmin, jobsOnThemselves},
	{"GET", "/webhooks/failed"}:        {api.RoleAdmin, jobsNever},
	{"POST", "/webhooks/failed/retry"}: {api.RoleAdmin, jobsNever},
}
