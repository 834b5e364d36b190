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

// Runs `retry` once a token has been entered.
export function onToken(retry) {
  find("#token").onsubmit = (event) => {
    event.preventDefault();
    find("#token").hidden = true;
    retry();
  };
}

// A header holds bytes, not letters, and the service reads them as UTF-8.
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

function askForToken(wasGiven) {
  find("#token").hidden = false;
  find("#token input").focus();
  find("#token input").select();
  return `${wasGiven ? "That token is wrong." : "This needs a token."} Enter the one that ANAS_TOKEN holds.`;
}

async function reason(response) {
  const refusal = await response.json().catch(() => null);
  if (refusal?.detail) return refusal.detail;
  if (response.status === 503) return "The service is too busy. Try again in a moment.";
  return `The service failed to answer (status ${response.status}). Try again.`;
}

// A GET, or with a body a POST. A failure is thrown as a sentence, with the reply's `status`.
export async function send(route, body) {
  const token = find("#token input").value.trim();
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = asHeader(`Bearer ${token}`);
  const options = body === undefined ? { headers } : { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(route, { ...options, cache: "no-store" }).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const message = response.status === 401 ? askForToken(Boolean(token)) : await reason(response);
  throw Object.assign(new Error(message), { status: response.status });
}

export const request = async (...parts) => (await send(...parts)).json();

// A part of a text that the service gave in runs, with the words underlined that decided its score.
export function underlined(runs, start = 0, end = Infinity) {
  const parts = [];
  let place = 0;
  for (const [run, side] of runs) {
    const part = run.slice(Math.max(0, start - place), Math.max(0, end - place));
    if (part) parts.push(side ? element("u", { className: side, title: `Speaks ${side} a match` }, part) : part);
    place += run.length;
  }
  return parts;
}

export const why = (reason) => element("p", { className: "note reason" }, element("b", {}, "Why: "), element("bdi", {}, reason));

// A user's text with its line breaks. A long one starts as an excerpt, with a button that opens it.
export function passage(text, runs = [[text, null]]) {
  const characters = [...text];
  const shown = element("p", { className: "text", dir: "auto" }, ...underlined(runs));
  const excerpt = characters.slice(0, EXCERPT_CHARACTERS).join("").split("\n").slice(0, 6).join("\n");
  if (excerpt.trimEnd() === text.trimEnd()) return element("div", {}, shown);
  const button = element("button", { type: "button", className: "quiet" });
  const both = element("div", { className: "passage" }, shown, button);
  const show = (whole) => {
    shown.replaceChildren(...(whole ? underlined(runs) : [...underlined(runs, 0, excerpt.trimEnd().length), "…"]));
    button.textContent = whole ? "Show less" : `Show all ${number(characters.length)} characters`;
    button.ariaExpanded = whole;
    button.onclick = () => {
      show(!whole);
      // What follows a text that closes moves up, and would take the reader's place with it.
      if (whole) both.scrollIntoView({ block: "nearest" });
    };
  };
  show(false);
  return both;
}
