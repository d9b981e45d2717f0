import { type Batchyard, events } from "./batchyard.js";

/** Submits a batch, prints each job's end, and returns whether the batch succeeded. */
export async function runGreetings(client: Batchyard, print: (line: string) => void): Promise<boolean> {
  const { data: batch, error, response } = await client.POST("/batches", {
    body: {
      batchId: "greetings",
      defaultRadixJobComponentConfig: { command: ["sh", "-c", 'echo "hello, $BATCHYARD_JOB_ID"'] },
      jobScheduleDescriptions: [{ jobId: "north" }, { jobId: "south" }],
    },
  });
  if (!batch) throw new Error(error.message);
  print(`submitted ${batch.name}`);

  // From the reply's cursor, the stream misses nothing that has happened since.
  for await (const event of events(client, batch.name, response.headers.get("X-Event-Cursor") ?? undefined)) {
    if (event.job?.ended) print(`${event.job.jobId} ${event.job.status}`);
    if (event.type === "BatchRemoved") break;
    if (event.type === "BatchChanged" && event.batch.outcome) {
      print(`batch ${event.batch.outcome}`);
      return event.batch.outcome === "Succeeded";
    }
  }
  throw new Error(`${batch.name} was deleted`);
}
