const EXCERPT_CHARACTERS = 300;

// Children are appended as text or as elements, so nothing that a user wrote is ever parsed as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function post(route, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(route, request).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The service answered with status ${response.status}.`);
}

function answerWith(form, ask) {
  const answer = form.querySelector(".answer");
  // An answer belongs to the texts that were sent: an edit clears it, and drops one that is on its way.
  let version = 0;
  form.addEventListener("input", () => {
    version++;
    answer.replaceChildren();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const asked = ++version;
    const parts = await ask(Object.fromEntries(new FormData(form))).catch((error) => [
      element("p", { className: "error" }, error.message),
    ]);
    if (asked === version) answer.replaceChildren(...parts);
  });
}

async function compare({ left, right }) {
  const { results: [{ probability, is_duplicate }], threshold } = await post("score", { pairs: [[left, right]] });
  const note = `Probability ${probability.toFixed(3)}. A duplicate needs at least ${threshold.toFixed(3)}.`;
  return [
    element("p", { className: "verdict" }, is_duplicate ? "Duplicate" : "Not a duplicate"),
    element("progress", { value: probability, ariaHidden: "true" }),
    element("p", { className: "note" }, note),
  ];
}

async function query({ text }) {
  const { matches } = await post("query", { text });
  const items = matches.map(({ match_id, match_text, similarity, probability }) =>
    element(
      "li",
      {},
      element("p", { dir: "auto" }, excerpt(match_text)),
      element(
        "p",
        { className: "note" },
        `id ${match_id}, similarity ${similarity.toFixed(3)}` +
          (probability === null ? "" : `, probability of a duplicate ${probability.toFixed(3)}`),
      ),
    ),
  );
  return [items.length ? element("ol", {}, ...items) : "Nothing in the index resembles that text."];
}

function excerpt(text) {
  const characters = [...text];
  return characters.length > EXCERPT_CHARACTERS ? `${characters.slice(0, EXCERPT_CHARACTERS).join("")}…` : text;
}

answerWith(document.querySelector("#compare"), compare);
answerWith(document.querySelector("#query"), query);
document.querySelector("#address").textContent = new URL(".", location.href);

const { indexed } = await (await fetch("health")).json();
document.querySelector("#query").hidden = indexed === null;
document.querySelector("#indexed").textContent = indexed?.toLocaleString("en");
