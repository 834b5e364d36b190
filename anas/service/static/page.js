import { element, find, number, passage, request } from "./common.js";

const MAX_TEXT_CHARACTERS = 100_000;
const SLOW_MILLISECONDS = 5000;
const REFUSALS = {
  401: "This service needs its token. Enter it above, and try again.",
  404: "This service was started without what that needs: a model to compare texts, or an index to look one up.",
  413: "That is more text than the service takes at once.",
  422: "The service cannot read that text.",
  503: "The service is too busy, or is stopping. Try again in a moment.",
};

const note = (text) => element("p", { className: "note" }, text);
const failure = (text) => element("p", { className: "error" }, text);

async function post(route, body) {
  return request(route, body, find("#token input").value.trim()).catch((error) => {
    if (error.status === 401) find("#token").hidden = false;
    throw new Error(REFUSALS[error.status] ?? error.message);
  });
}

function checkedTexts(form) {
  const texts = {};
  for (const field of form.querySelectorAll("textarea")) {
    const length = [...field.value].length;
    const limit = `${number(length)} characters, and the service takes at most ${number(MAX_TEXT_CHARACTERS)}`;
    const trouble = length > MAX_TEXT_CHARACTERS ? `has ${limit}` : /[^\s\p{Cf}]/u.test(field.value) ? "" : "is empty";
    if (trouble) {
      field.focus();
      throw new Error(`${field.dataset.called} ${trouble}.`);
    }
    texts[field.name] = field.value.toWellFormed();
  }
  return texts;
}

function answerWith(form, ask) {
  const answer = form.querySelector(".answer");
  const button = form.querySelector("button");
  // An answer belongs to the texts that were sent: an edit clears it, and drops one that is on its way.
  let version = 0;
  const show = (parts, busy = false) => {
    answer.replaceChildren(...parts);
    button.ariaDisabled = busy;
  };
  form.addEventListener("input", () => {
    version++;
    show([]);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    const asked = ++version;
    const wait = (words) => asked === version && show([element("p", {}, words), element("progress", {})], true);
    wait("Working…");
    const timer = setTimeout(wait, SLOW_MILLISECONDS, "The service is slow to answer. Still waiting…");
    let parts;
    try {
      parts = await ask(checkedTexts(form));
    } catch (error) {
      parts = [failure(error.message)];
    }
    clearTimeout(timer);
    if (asked === version) show(parts);
  });
}

const cutNotice = (...replies) =>
  replies.some((reply) => reply.truncated) ? [note("A text is longer than the model reads, so it was cut.")] : [];

async function compare({ left, right }) {
  const reply = await post("score", { pairs: [[left, right]] });
  const [result] = reply.results;
  // A model of graded labels answers on their scale.
  const figure = result.score == null ? `Probability ${result.probability.toFixed(3)}` : `Score ${result.score.toFixed(3)}`;
  return [
    element("p", { className: "verdict" }, result.is_duplicate ? "Duplicate" : "Not a duplicate"),
    ...(result.score == null ? [element("progress", { value: result.probability, ariaHidden: "true" })] : []),
    note(`${figure}. A duplicate needs at least ${reply.threshold.toFixed(3)}.`),
    ...cutNotice(reply, result),
  ];
}

async function query({ text }) {
  const reply = await post("query", { text });
  const { matches } = reply;
  if (!matches.length) return [element("p", { className: "verdict" }, "Nothing in the index resembles that text")];
  const verdict = !("is_duplicate" in matches[0]) ? "The nearest texts" : matches.some((match) => match.is_duplicate) ? "It was probably asked before" : "No likely duplicate";
  return [
    element("p", { className: "verdict" }, verdict),
    ...cutNotice(reply),
    element("ol", {}, ...matches.map(describeMatch)),
  ];
}

function describeMatch({ match_id, match_text, similarity, probability, is_duplicate, differs_in }) {
  const figures = [`similarity ${similarity.toFixed(3)}`];
  if (probability !== null) figures.push(`probability of a duplicate ${probability.toFixed(3)}`);
  if (differs_in) figures.push(`differs in: ${differs_in}`);
  const tag = element("b", { className: is_duplicate ? "tag good" : "tag" }, is_duplicate ? "Likely duplicate" : "Only similar");
  const facts = element("p", { className: "note" }, tag, " id ", element("bdi", {}, match_id), `, ${figures.join(", ")}`);
  return element("li", {}, facts, passage(match_text));
}

answerWith(find("#compare"), compare);
answerWith(find("#query"), query);
find("#address").textContent = new URL(".", location.href);

// Both forms stay unless the service says that it lacks what one of them needs.
try {
  const { indexed, threshold } = await request("health");
  find("#query").hidden = indexed === null;
  find("#compare").hidden = threshold === null;
  if (indexed !== null) find("#indexed").textContent = `among the ${number(indexed)} in the index`;
  if (threshold === null) find("#example").textContent = `query \\\n  -H 'Content-Type: application/json' \\\n  -d '{"text": "a text"}'`;
} catch {
  find("#health").append(failure("The service did not report its state. You can still try the forms below."));
}
