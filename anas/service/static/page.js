import { element, find, number, onToken, passage, request } from "./common.js";

const MAX_TEXT_CHARACTERS = 100_000;
const SLOW_MILLISECONDS = 5000;
const REFUSALS = {
  404: "This service was started without what that needs: a model to compare texts, or an index to look one up.",
  413: "That is more text than the service takes at once.",
  422: "The service cannot read that text.",
};

let lastForm = null;

const note = (text) => element("p", { className: "note" }, text);
const failure = (text) => element("p", { className: "error" }, text);
const verdict = (...parts) => element("p", { className: "verdict" }, ...parts);

async function post(route, body) {
  try {
    return await request(route, body);
  } catch (error) {
    throw new Error(REFUSALS[error.status] ?? error.message);
  } finally {
    showHealth();
  }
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
    lastForm = form;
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

const cutNotice = ({ truncated }) => (truncated ? [note("A text is longer than the model reads, so it was cut.")] : []);

// A model of graded labels answers on their scale.
function describeShare(share, scale) {
  if (!scale) return `Probability of a duplicate: ${share.toFixed(3)}`;
  const [low, high] = scale;
  return `Score: ${(low + share * (high - low)).toFixed(3)} on a scale from ${low} to ${high}`;
}

async function compare({ left, right }) {
  const reply = await post("score", { pairs: [[left, right]] });
  const [result] = reply.results;
  const figure = describeShare(result.probability, reply.scale) + (result.grade ? ` (${result.grade})` : "");
  return [
    verdict(result.is_duplicate ? "Duplicate" : "Not a duplicate"),
    element("label", {}, figure, element("progress", { value: result.probability })),
    note(`A duplicate needs at least ${reply.threshold.toFixed(3)}.`),
    ...cutNotice(result),
  ];
}

async function query({ text }) {
  const reply = await post("query", { text });
  const items = reply.matches.map((match) => describeMatch(match, reply.scale));
  return [summary(reply.matches), ...cutNotice(reply), element("ol", {}, ...items)];
}

function summary(matches) {
  if (!matches.length) return verdict("Nothing in the index resembles that text");
  const best = matches.find((match) => match.is_duplicate);
  if (best?.match_group) return verdict("Group: ", element("bdi", {}, best.match_group));
  if (best) return verdict("It was probably asked before");
  return verdict(matches.some((match) => match.match_group) ? "No group matches" : "No likely duplicate");
}

function describeMatch({ match_id, match_lines, match_group, score, similarity, is_duplicate, differs_in }, scale) {
  const figures = [`similarity ${similarity.toFixed(3)}`];
  if (differs_in) figures.push(`differs in: ${differs_in}`);
  const likely = match_group ? "Likely match" : "Likely duplicate";
  const tag = element("b", { className: is_duplicate ? "tag good" : "tag" }, is_duplicate ? likely : "Only similar");
  const facts = element("p", { className: "note" }, tag);
  if (match_group) facts.append(" group ", element("b", {}, element("bdi", {}, match_group)), ",");
  facts.append(" id ", element("bdi", {}, match_id), `, ${figures.join(", ")}`);
  facts.append(`. ${describeShare(score, scale)}`);
  return element("li", {}, facts, passage(match_lines.join("\n")));
}

function showAbilities({ indexed, threshold, needs_token }) {
  const hasModel = threshold !== null;
  const heading = hasModel ? "Do two texts mean the same?" : "Was it asked before?";
  document.title = `anas: ${heading.toLowerCase()}`;
  find("h1").textContent = heading;
  find("#compare").hidden = !hasModel;
  find("#query").hidden = indexed === null;
  find("#query h2").hidden = !hasModel;
  if (indexed !== null) find("#indexed").textContent = `among the ${number(indexed)} in the index`;
  find("#address").textContent = new URL(hasModel ? "score" : "query", location.href);
  find("#authorization").hidden = !needs_token;
  find("#example").textContent = hasModel ? '{"pairs": [["first text", "second text"]]}' : '{"text": "a text"}';
}

// Both forms stay unless the service says that it lacks what one of them needs.
async function showHealth() {
  try {
    showAbilities(await request("health"));
    find("#health").replaceChildren();
  } catch (error) {
    find("#health").replaceChildren(failure(`The service did not report its state. ${error.message}`));
  }
}

answerWith(find("#compare"), compare);
answerWith(find("#query"), query);
onToken(() => {
  lastForm.querySelector("button").focus();
  lastForm.requestSubmit();
});
find("#address").textContent = new URL("score", location.href);
addEventListener("focus", showHealth);
showHealth();
