import { connect } from "./batchyard.js";
import { runGreetings } from "./greetings.js";

const form = document.querySelector("form")!;
const print = (line: string) => document.querySelector("pre")!.append(`${line}\n`);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  runGreetings(connect(String(fields.get("url")), String(fields.get("token"))), print).catch((error) => print(String(error)));
});
