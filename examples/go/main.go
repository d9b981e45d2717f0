// This program submits a batch, waits for it and prints its results, with the
// package api alone. It reads BATCHYARD_URL and BATCHYARD_TOKEN.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"

	"github.com/batchyard/batchyard/api"
)

// Each job squares its payload and reports the result.
const square = `read -r n < "$BATCHYARD_PAYLOAD_FILE"; echo "{\"result\": $(expr "$n" \* "$n")}" > "$BATCHYARD_REPORT_FILE"`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	server := cmp.Or(os.Getenv("BATCHYARD_URL"), "http://127.0.0.1:8080")
	client, err := api.NewClientWithResponses(server+"/api/v1", api.WithRequestEditorFn(authorise))
	if err != nil {
		return err
	}
	name, err := submit(ctx, client)
	if err != nil {
		return err
	}
	fmt.Println("submitted", name)
	if err := wait(ctx, client, name); err != nil {
		return err
	}
	return printResults(ctx, client, name)
}

// submit sends a batch of three jobs, and returns its name.
func submit(ctx context.Context, client *api.ClientWithResponses) (string, error) {
	request := api.BatchScheduleDescription{
		BatchID:                        "squares",
		DefaultRadixJobComponentConfig: api.RadixJobComponentConfig{Command: []string{"sh", "-c", square}},
	}
	for _, n := range []string{"2", "3", "4"} {
		job := api.JobScheduleDescription{JobID: "square-" + n, Payload: n}
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
	}
	// With the same key, a submit that got no reply is safe to send again.
	params := &api.CreateBatchParams{IdempotencyKey: new(rand.Text())}
	submitted, err := client.CreateBatchWithResponse(ctx, params, request)
	if err != nil {
		return "", err
	}
	if submitted.JSON200 == nil {
		return "", fmt.Errorf("submitting: %s: %s", submitted.Status(), submitted.Body)
	}
	return submitted.JSON200.Name, nil
}

// authorise adds the token, if there is one, to each request.
func authorise(_ context.Context, request *http.Request) error {
	if token := os.Getenv("BATCHYARD_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return nil
}

// wait repeats a long poll until the batch has succeeded or failed.
func wait(ctx context.Context, client *api.ClientWithResponses, batch string) error {
	for {
		reply, err := client.WaitWithResponse(ctx, &api.WaitParams{Batch: &batch})
		switch {
		case err != nil:
			return err
		case reply.JSON200 == nil:
			return fmt.Errorf("waiting: %s: %s", reply.Status(), reply.Body)
		case reply.JSON200.Result == api.WaitVerdictFailed:
			return errors.New(reply.JSON200.Message)
		case reply.JSON200.Result == api.WaitVerdictSatisfied:
			return nil
		}
	}
}

// printResults decodes a line at a time, which suits a batch of any size.
func printResults(ctx context.Context, client *api.ClientWithResponses, batch string) error {
	reply, err := client.GetBatchResults(ctx, batch)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("reading results: %s", reply.Status)
	}
	lines := json.NewDecoder(reply.Body)
	for lines.More() {
		var job api.JobResult
		if err := lines.Decode(&job); err != nil {
			return err
		}
		fmt.Printf("%s %s %s\n", job.JobID, job.Phase, job.Result)
	}
	return nil
}
