package worker

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

// sightings gathers, for each attempt, what watches, live reads and creates
// have shown of it. Unlike an informer's cache it keeps the last state of a
// deleted object, which may hold the only verdict, until the attempt is released.
type sightings struct {
	mu      sync.Mutex
	files   map[string]*file // by attempt name
	newest  map[string]int32 // by job name, the last of its attempts that is followed
	refused int              // files whose latest create was refused
	changed func(store.AttemptRef)
	news    float64
	newsAt  time.Time // when news last faded
}

type file struct {
	ref      store.AttemptRef // zero unless the store knows of the attempt
	objects  []object
	warnings map[string]kube.Warnings // by the UID that they are about

	confirmed    bool
	takenBy      string // the UID of a Job that has the name and is not ours
	refusal      batch.CreateFailure
	refusals     int
	retryAt      time.Time
	unansweredAt time.Time

	deleteError    string // of the latest delete of its Job or a pod
	readForStop    bool   // a live read has gone before the Job's deletion
	serviceDeleted bool
}

type object struct {
	kube.ObjectState
	gone bool
}

func newSightings(changed func(store.AttemptRef)) *sightings {
	return &sightings{files: map[string]*file{}, newest: map[string]int32{}, changed: changed}
}

// with runs change on an attempt's file, and keeps the file while there is a reason to.
func (s *sightings) with(attempt string, change func(*file)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := cmp.Or(s.files[attempt], &file{})
	s.refused -= min(f.refusals, 1)
	was := f.ref
	change(f)
	if f.ref.Number > s.newest[f.ref.JobName] {
		s.newest[f.ref.JobName] = f.ref.Number
	} else if !f.followed() && was.Number == s.newest[was.JobName] {
		delete(s.newest, was.JobName)
	}
	if f.followed() || slices.ContainsFunc(f.objects, func(o object) bool { return !o.gone }) {
		s.files[attempt] = f
		s.refused += min(f.refusals, 1)
	} else {
		delete(s.files, attempt)
	}
}

func (f *file) followed() bool { return f.ref.Number != 0 }

func (s *sightings) follow(ref store.AttemptRef) {
	s.with(ref.Name(), func(f *file) { f.ref = ref })
}

// forget drops all but the objects that are still there.
func (s *sightings) forget(attempt string) {
	s.with(attempt, func(f *file) { *f = file{objects: f.objects} })
}

// record notes one version of an object, and reports whether its attempt is followed.
func (s *sightings) record(sighting *kube.ObjectState, gone bool) (followed bool) {
	if sighting.Attempt == "" {
		return false
	}
	s.with(sighting.Attempt, func(f *file) {
		if followed = f.followed(); f.merge(sighting, gone) {
			s.news++
			s.tell(f)
		}
	})
	return followed
}

func (s *sightings) tell(f *file) {
	if f.followed() {
		s.changed(f.ref)
	}
}

// merge takes versions in any order: a live read can be ahead of the watch. Many differ in nothing that we read.
func (f *file) merge(sighting *kube.ObjectState, gone bool) (news bool) {
	i := slices.IndexFunc(f.objects, func(o object) bool { return o.UID == sighting.UID })
	if i < 0 {
		f.objects = append(f.objects, object{*sighting, gone})
		return true
	}
	earlier, later := f.objects[i].ObjectState, *sighting
	if version(&later) < version(&earlier) {
		earlier, later = later, earlier
	}
	if later.Pod != nil {
		later.Pod = new(batch.MergePod(*earlier.Pod, *later.Pod))
	}
	was := f.objects[i]
	f.objects[i], was.ResourceVersion = object{later, gone || was.gone}, later.ResourceVersion
	return !reflect.DeepEqual(was, f.objects[i])
}

func version(sighting *kube.ObjectState) uint64 {
	number, _ := strconv.ParseUint(sighting.ResourceVersion, 10, 64) // if not a number, the order of arrival decides
	return number
}

// confirm notes a live read. Only what was known before it began can be missing from it.
func (s *sightings) confirm(attempt string, known []kube.ObjectState, found []*kube.ObjectState) {
	s.with(attempt, func(f *file) {
		f.confirmed, f.takenBy = true, ""
		for _, sighting := range found {
			if sighting.Attempt == attempt {
				f.merge(sighting, false)
			} else if sighting.Name == attempt {
				f.takenBy = sighting.JobUID
			}
		}
		for _, sighting := range known {
			if !slices.ContainsFunc(found, func(now *kube.ObjectState) bool { return now.UID == sighting.UID && now.Attempt == attempt }) {
				f.merge(&sighting, true)
			}
		}
		s.tell(f)
	})
}

// warn keeps an event if it may be about a followed attempt. Kubernetes shortens
// a Job's name in those of its pods, so only the job's part of a name is certain.
func (s *sightings) warn(warning *kube.Warning) {
	job := warning.AboutName[:min(len(warning.AboutName), batch.JobNameLength)]
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.files[batch.AttemptName(job, s.newest[job])]
	if f == nil || !f.followed() {
		return
	}
	if f.warnings == nil {
		f.warnings = map[string]kube.Warnings{}
	}
	f.warnings[warning.About] = f.warnings[warning.About].With(warning)
	s.tell(f)
}

// observation tells what is known of the Job with the UID, or of any real Job if uid is empty.
// A live read confirms only the next observation.
func (s *sightings) observation(ref store.AttemptRef, uid string) (o batch.Observation) {
	s.with(ref.Name(), func(f *file) {
		o = batch.Observation{Confirmed: f.confirmed, Occupied: f.takenBy != "", CreateFailure: f.refusal, UnansweredAt: f.unansweredAt}
		o.DeleteError = f.deleteError
		o.TakenOver = uid != "" && uid == f.takenBy
		f.ref, f.confirmed = ref, false
		for _, seen := range f.objects {
			if seen.Placeholder {
				o.Occupied = o.Occupied || !seen.gone
			} else if seen.Job != nil && o.Job == nil && cmp.Or(uid, seen.JobUID) == seen.JobUID {
				o.Job, uid = new(*seen.Job), seen.JobUID
				o.Job.Gone = seen.gone
			}
		}
		warning := f.warnings[uid].Obstacle()
		for _, seen := range f.objects {
			if seen.Pod == nil || seen.JobUID != uid {
				continue
			}
			pod := *seen.Pod
			pod.Gone = seen.gone
			o.Pods = append(o.Pods, f.warnings[string(seen.UID)].Explain(pod, seen.Container))
			if warning != nil && !pod.Created.Before(warning.At) {
				warning = nil
			}
		}
		if warning != nil {
			o.Warning = warning.Cause
		}
	})
	return o
}

// presentOf lists an attempt's objects that are not known to be gone.
func (s *sightings) presentOf(attempt string) (present []kube.ObjectState) {
	s.with(attempt, func(f *file) { present = f.appendPresent(nil) })
	return present
}

func (s *sightings) present() (present []kube.ObjectState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		present = f.appendPresent(present)
	}
	return present
}

func (f *file) appendPresent(present []kube.ObjectState) []kube.ObjectState {
	for _, seen := range f.objects {
		if !seen.gone {
			present = append(present, seen.ObjectState)
		}
	}
	return present
}

// newsFades is the time constant of the count of recent sightings.
const newsFades = 2 * time.Second

// recentNews is about how many sightings have told something new in the last newsFades.
func (s *sightings) recentNews() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.news, s.newsAt = s.news*math.Exp(-time.Since(s.newsAt).Seconds()/newsFades.Seconds()), time.Now()
	return s.news
}

func (s *sightings) followed() (attempts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for attempt, f := range s.files {
		if f.followed() {
			attempts = append(attempts, attempt)
		}
	}
	return attempts
}
