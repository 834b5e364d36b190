import { element, find, number, onToken, passage, request, why } from "./common.js";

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
  const reply = await post("score", { pairs: [[left, right]], explain: true });
  const [result] = reply.results;
  const figure = describeShare(result.probability, reply.scale) + (result.grade ? ` (${result.grade})` : "");
  return [
    verdict(result.is_duplicate ? "Duplicate" : "Not a duplicate"),
    element("label", {}, figure, element("progress", { value: result.probability })),
    note(`A duplicate needs at least ${reply.threshold.toFixed(3)}.`),
    ...cutNotice(result),
    ...explanation(result.explanation, [left, right]),
  ];
}

const signed = (value, digits) => `${value < 0 ? "−" : "+"}${Math.abs(value).toPrecision(digits)}`;

function table(caption, titles, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, element("bdi", {}, cell))));
  return element("table", {}, element("caption", {}, caption), row("th", titles), ...rows.map((cells) => row("td", cells)));
}

function explanation({ words, votes, intercept, deciding }, texts) {
  const effects = words.map(({ word, text, effect }) => [word, text === 1 ? "first" : "second", signed(effect, 2)]);
  const members = votes.map(({ member, family, log_odds }) => [member, family, signed(log_odds, 3)]);
  return [
    element("div", { className: "texts" }, ...texts.map((text, side) => passage(text, deciding[side]))),
    note("A straight line speaks for a match, and a wavy one against."),
    element(
      "div",
      { className: "texts" },
      table("The words whose removal moves the answer most", ["Word", "Text", "Adds"], effects),
      table("Each member's vote, in log-odds", ["Member", "Family", "Adds"], [...members, ["intercept", "", signed(intercept, 3)]]),
    ),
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

function describeMatch(match, scale) {
  const { match_id, match_lines, match_group, score, similarity, is_duplicate, differs_in, reason, deciding } = match;
  const figures = [`similarity ${similarity.toFixed(3)}`];
  if (differs_in) figures.push(`differs in: ${differs_in}`);
  const likely = match_group ? "Likely match" : "Likely duplicate";
  const tag = element("b", { className: is_duplicate ? "tag good" : "tag" }, is_duplicate ? likely : "Only similar");
  const facts = element("p", { className: "note" }, tag);
  if (match_group) facts.append(" group ", element("b", {}, element("bdi", {}, match_group)), ",");
  facts.append(" id ", element("bdi", {}, match_id), `, ${figures.join(", ")}`);
  facts.append(`. ${describeShare(score, scale)}`);
  return element("li", {}, facts, ...(reason ? [why(reason)] : []), passage(match_lines.join("\n"), deciding));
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
