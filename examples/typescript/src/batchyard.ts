// A typed client, files and an event stream, for Node and for browsers.
import { EventSourceParserStream } from "eventsource-parser/stream";
import createClient, { type Client } from "openapi-fetch";
import type { components, paths } from "./schema.js";

export type Batchyard = Client<paths>;
export type Event = components["schemas"]["Event"];
export type InputFile = components["schemas"]["InputFile"];

export function connect(url: string, token?: string): Batchyard {
  return createClient<paths>({ baseUrl: `${url}/api/v1`, headers: token ? { Authorization: `Bearer ${token}` } : {} });
}

/** Uploads a file, and returns its entry for a request's `files`. */
export async function upload(client: Batchyard, path: string, content: Blob): Promise<InputFile> {
  const { data, error } = await client.POST("/files", {
    params: { query: { path } },
    headers: { "Content-Type": "application/octet-stream" },
    // The generated type of a binary body is string, and the client would send it as JSON.
    body: "",
    bodySerializer: () => content,
  });
  if (!data) throw new Error(error.message);
  return { path, id: data.id };
}

/** Reads one of a job's outputs. For one that is too large for memory, use parseAs: "stream". */
export async function download(client: Batchyard, jobName: string, path: string): Promise<Blob> {
  const { data, error } = await client.GET("/jobs/{jobName}/file", { params: { path: { jobName }, query: { path } }, parseAs: "blob" });
  if (error) throw new Error(error.message);
  return data ?? new Blob(); // the client gives no data for an empty file
}

/** Yields a batch's events after a cursor, and resumes where it was when a connection drops. EventSource cannot send a token. */
export async function* events(client: Batchyard, batch: string, after?: string): AsyncGenerator<Event> {
  for (;;) {
    const control = new AbortController();
    try {
      const { data, error, response } = await client.GET("/events", { params: { query: { batch, after } }, parseAs: "stream", signal: control.signal });
      if (data) {
        const reader = data.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
        for (let message = await reader.read(); !message.done; message = await reader.read()) {
          const event: Event = JSON.parse(message.value.data);
          after = event.id;
          yield event;
        }
      } else if (response.status < 500 && response.status !== 429) {
        throw new Error(error?.message ?? response.statusText);
      }
    } catch (error) {
      if (!(error instanceof TypeError)) throw error; // fetch reports a lost connection as a TypeError
    } finally {
      control.abort();
    }
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}
