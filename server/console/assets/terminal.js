// Shows a program's output as it arrives, always as text.
import { isSelected } from "./update.js";

// followedLines in downloads.go is one more than this, so a log that is longer is always seen to be.
const maxLines = 10_000;
const maxCharacters = 1_000_000;

// Colours and cursor movements, then window titles and links. Either may be unfinished at the end of the text.
const terminalCodes = /\x1b\[[0-?]*[ -/]*(?:[@-~]|$)|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\?|$)|\x1b$/g;

// A Terminal fills an element, and drops the oldest lines when there are too many. It calls onCut when it does.
export class Terminal {
  #element;
  #onCut;
  #lines = 0; // that have ended, each in a text node of its own
  #characters = 0; // in those lines
  #lastLine = document.createTextNode("");
  #lastLineSource = "";

  constructor(element, onCut = () => {}) {
    this.#element = element;
    this.#onCut = onCut;
    element.replaceChildren(this.#lastLine);
  }

  write(text) {
    const element = this.#element;
    const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 24;

    const lines = (this.#lastLineSource + text).split("\n");
    const unfinished = lines.pop();
    for (const source of lines) {
      const line = visibleText(this.#shortened(latestDrawing(source))) + "\n";
      this.#lastLine.before(line);
      this.#lines++;
      this.#characters += line.length;
    }
    this.#lastLineSource = this.#shortened(latestDrawing(unfinished));
    this.#lastLine.data = visibleText(this.#lastLineSource);
    this.#dropOldLines();

    if (atEnd && !isSelected(element)) element.scrollTop = element.scrollHeight;
  }

  #shortened(line) {
    if (line.length < maxCharacters) return line;
    this.#onCut();
    return line.slice(1 - maxCharacters);
  }

  #dropOldLines() {
    const lastLength = this.#lastLine.length;
    const room = lastLength > 0 ? maxLines - 1 : maxLines;
    while (this.#lines > room || this.#characters + lastLength > maxCharacters) {
      const oldest = this.#element.firstChild;
      this.#lines--;
      this.#characters -= oldest.length;
      oldest.remove();
      this.#onCut();
    }
  }
}

// A progress bar returns to the start of its line and draws over it. This drops the drawings that are covered.
function latestDrawing(line) {
  const drawings = line.split("\r");
  const latest = drawings.findLastIndex((drawing) => visibleText(drawing) !== "");
  return drawings.slice(Math.max(0, latest)).join("\r");
}

// visibleText leaves out codes, and lets what follows a backspace overwrite what came before it.
function visibleText(source) {
  const text = source.replaceAll("\r", "").replace(terminalCodes, "");
  if (!text.includes("\b")) return text;
  const cells = [];
  let column = 0;
  for (const character of text) {
    if (character === "\b") {
      column = Math.max(0, column - 1);
    } else {
      cells[column] = character;
      column++;
    }
  }
  return cells.join("");
}

// readText calls back with each part of a reply. It throws if the reply is cut off.
export async function readText(reply, onText) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (;;) {
    const { done, value } = await reader.read();
    if (done) return;
    onText(value);
  }
}
