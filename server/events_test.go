package server

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/store"
)

func TestTheHalvesOfAnEventMakeAnAPIEvent(t *testing.T) {
	t.Parallel()
	full := api.Event{
		Action:    "Stop",
		Actor:     "<ann>",
		Batch:     api.BatchStatus{Name: "batch"},
		Component: "compute",
		ID:        "7",
		Job:       &api.JobStatus{Name: "job"},
		Time:      time.Unix(1, 0),
		Type:      api.EventTypeRequested,
	}
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() {
			t.Errorf("set %s here, and add it to encodeEventHead or encodeEventTail", field.Name)
		}
	}

	for _, want := range []api.Event{full, {}} {
		change := &store.Change{Time: want.Time, Component: want.Component, Actor: want.Actor, Batch: want.Batch}
		event := store.Event{Type: want.Type, Action: want.Action, Job: want.Job}
		got := fmt.Sprintf("%s,%s", encodeEventHead(change, event.Action), encodeEventTail(change, event, want.ID))
		text, err := json.Marshal(want)
		if err != nil || got != string(text) {
			t.Errorf("got %s, want %s (%v)", got, text, err)
		}
	}
}
