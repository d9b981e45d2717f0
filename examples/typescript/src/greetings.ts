import { type Batchyard, download, events, upload } from "./batchyard.js";

/** Runs a script as a batch, prints each job's end and what it wrote, and returns whether the batch succeeded. */
export async function runGreetings(client: Batchyard, print: (line: string) => void): Promise<boolean> {
  const script = await upload(client, "greet.sh", new Blob(['printf "hello, $BATCHYARD_JOB_ID" > "$BATCHYARD_OUTPUT_DIR/greeting.txt"']));
  const { data: batch, error, response } = await client.POST("/batches", {
    body: {
      batchId: "greetings",
      defaultRadixJobComponentConfig: { command: ["sh", "greet.sh"], files: [script], outputs: true },
      jobScheduleDescriptions: [{ jobId: "north" }, { jobId: "south" }],
    },
  });
  if (!batch) throw new Error(error.message);
  print(`submitted ${batch.name}`);

  // From the reply's cursor, the stream misses nothing that has happened since.
  for await (const event of events(client, batch.name, response.headers.get("X-Event-Cursor") ?? undefined)) {
    if (event.job?.ended) print(`${event.job.jobId} ${event.job.status}`);
    if (event.job?.status === "Succeeded") {
      const greeting = await download(client, event.job.name, "greeting.txt");
      print(await greeting.text());
    }
    if (event.type === "BatchRemoved") break;
    if (event.type === "BatchChanged" && event.batch.outcome) {
      print(`batch ${event.batch.outcome}`);
      return event.batch.outcome === "Succeeded";
    }
  }
  throw new Error(`${batch.name} was deleted`);
}
