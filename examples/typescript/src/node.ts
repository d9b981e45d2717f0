import { connect } from "./batchyard.js";
import { runGreetings } from "./greetings.js";

const client = connect(process.env.BATCHYARD_URL ?? "http://127.0.0.1:8080", process.env.BATCHYARD_TOKEN);
process.exitCode = (await runGreetings(client, console.log)) ? 0 : 1;
