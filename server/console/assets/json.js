// A string, an empty object or array, a punctuation mark, or any other value.
const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|[^\s{}[\],:"]+/g;

// indentJSON changes only the space between tokens. JSON.parse would round 9007199254740993, and reorder numeric keys.
export function indentJSON(text) {
  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(depth);
  const parts = [];
  for (const [token] of text.matchAll(tokens)) {
    if (token === "{" || token === "[") {
      depth++;
      parts.push(token, newLine());
    } else if (token === "}" || token === "]") {
      depth--;
      parts.push(newLine(), token);
    } else if (token === ",") {
      parts.push(token, newLine());
    } else if (token === ":") {
      parts.push(": ");
    } else {
      parts.push(token);
    }
  }
  return parts.join("");
}
