// What the service's page and the labelling page share.

const EXCERPT_CHARACTERS = 300;

// Children are appended as text or as elements, so nothing that a user wrote is ever parsed as HTML.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const find = (selector) => document.querySelector(selector);
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// A GET, or with a body a POST. A failure is thrown as a sentence, with the reply's `status`.
export async function send(route, body, token) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const options = body === undefined ? { headers } : { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(route, { ...options, cache: "no-store" }).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  const message = refusal?.detail ?? `The service failed to answer (status ${response.status}). Try again.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const request = async (...parts) => (await send(...parts)).json();

// A user's text with its line breaks. A long one starts as an excerpt, with a button that opens it.
export function passage(text) {
  const characters = [...text];
  const shown = element("p", { className: "text", dir: "auto" }, text);
  const excerpt = characters.slice(0, EXCERPT_CHARACTERS).join("").split("\n").slice(0, 6).join("\n");
  if (excerpt.trimEnd() === text.trimEnd()) return element("div", {}, shown);
  const button = element("button", { type: "button", className: "quiet" });
  const show = (whole) => {
    shown.textContent = whole ? text : `${excerpt.trimEnd()}…`;
    button.textContent = whole ? "Show less" : `Show all ${number(characters.length)} characters`;
    button.ariaExpanded = whole;
    button.onclick = () => show(!whole);
  };
  show(false);
  return element("div", {}, shown, button);
}
