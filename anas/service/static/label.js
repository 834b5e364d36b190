import { counted, element, find, number, passage, request, send } from "./common.js";

const PAGE_SIZE = 20;
const KEYS = { s: "same", d: "different", u: "unsure" };
const WORDS = { same: "Same", different: "Different", unsure: "Unsure" };
const VIEWS = { label: showNext, review: showGroups, answers: showAnswers };

let question = null;
let counts = [];
let threshold = null; // Until it is moved, the slider follows the model's suggestion.
let twoFiles = false;
let start = 0;
let work = Promise.resolve();
let waiting = 0;

const view = () => (Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "label");
const token = () => find("#token input").value.trim();
const call = (route, body) => request(`label/${route}`, body, token());
const percent = (share) => `${Math.round(100 * share)}%`;
const note = (...parts) => element("p", { className: "note" }, ...parts);

// One thing at a time, in order, so that an older reply never replaces a newer one.
function perform(task) {
  find("main").ariaBusy = ++waiting > 0;
  work = work
    .then(task)
    .then(
      () => (find("#trouble").textContent = ""),
      (error) => {
        if (error.status === 401) find("#token").hidden = false;
        find("#trouble").textContent = error.status === 401 ? "Enter the token that ANAS_TOKEN holds." : error.message;
        find("#trouble").scrollIntoView({ block: "nearest" });
      },
    )
    .finally(() => (find("main").ariaBusy = --waiting > 0));
}

// A press that comes before the next pair is on the screen cannot have been meant for it.
function change(route, body) {
  if (waiting) return;
  perform(async () => {
    const reply = await call(route, body);
    await (view() === "label" ? showQuestion(reply) : VIEWS[view()]());
  });
}

function answer(word) {
  if (view() === "label" && question?.left) {
    change("answer", { left: question.left.id, right: question.right.id, answer: word });
  }
}

function fields({ id, file, fields }) {
  const pairs = [[file ? `${file} id` : "id", id], ...fields];
  const entry = ([name, value]) =>
    element("div", {}, element("dt", {}, element("bdi", {}, name)), element("dd", {}, element("bdi", {}, value)));
  return element("dl", {}, ...pairs.map(entry));
}

const shownRow = (row) => element("div", {}, passage(row.text), fields(row));

function markedRow(row) {
  const text = element("p", { className: "text", dir: "auto" });
  for (const [run, differs] of row.marks) text.append(differs ? element("mark", {}, run) : run);
  return element("div", {}, text, fields(row));
}

async function showNext() {
  showQuestion(await call("next"));
}

function showQuestion(reply) {
  question = reply;
  const { same, different, unsure, precision, recall, recent_change, settled } = reply.progress;
  find("#question").textContent = reply.left ? "Are these the same?" : "There is nothing left to ask";
  find("#pair").replaceChildren(...(reply.left ? [reply.left, reply.right].map(markedRow) : []));
  find("#choices").hidden = !reply.left;
  find("#counts").textContent =
    `${counted(same + different + unsure, "answer")} saved: ` +
    `${number(same)} same, ${number(different)} different, ${number(unsure)} unsure.`;
  const range = ([low, middle, high]) => `${percent(middle)} (${percent(low)} to ${percent(high)})`;
  find("#estimate").textContent = precision
    ? `Of the pairs that the model calls the same, about ${range(precision)} are: its precision. ` +
      `It finds about ${range(recall)} of the duplicates among the look-alikes: its recall.`
    : "Precision and recall are estimated after 30 answers, with at least 5 of each kind.";
  const changed = recent_change === null ? "" : `The last 50 answers changed ${percent(recent_change)} of the duplicates found.`;
  find("#advice").replaceChildren(
    ...(settled ? [element("b", { className: "tag good" }, "More answers have stopped helping"), " "] : []),
    changed,
    settled || !reply.left ? " Go on to review the groups." : changed && " More will still help.",
  );
}

// Redrawing a list would otherwise send a keyboard user back to the top of the page.
function redraw(list, items, total) {
  const place = [...list.children].findIndex((item) => item.contains(document.activeElement));
  list.replaceChildren(...(items.length ? items : [element("li", {}, "There are none.")]));
  list.children[Math.min(place, items.length - 1)]?.querySelector("button")?.focus({ preventScroll: true });
  find("#pages").hidden = total <= PAGE_SIZE && !start;
  find("#place").textContent = `${number(Math.min(start + 1, total))} to ${number(start + items.length)} of ${number(total)}`;
  find("#earlier").disabled = !start;
  find("#later").disabled = start + PAGE_SIZE >= total;
}

async function showGroups() {
  const reply = await call(`groups?start=${start}${threshold ? `&threshold=${threshold}` : ""}`);
  counts = reply.counts;
  twoFiles = reply.two_files;
  find("#threshold").value = threshold ?? reply.threshold;
  find("#suggested").textContent = `(suggested: ${reply.suggested.toFixed(2)})`;
  find("#download").textContent = twoFiles ? "Download the matches" : "Download the deduplicated file";
  showOutcome();
  redraw(find("#groups"), reply.groups.map((group) => groupCard(group, reply.threshold)), reply.total);
}

function showOutcome() {
  const chosen = find("#threshold").valueAsNumber;
  const [, groups, rows] = counts.find(([each]) => each === chosen) ?? [chosen, 0, 0];
  find("#chosen").textContent = chosen.toFixed(2);
  find("#outcome").textContent =
    `${counted(groups, "group")} with ${counted(rows, "row")}.` +
    (twoFiles ? "" : ` Keeping the first of each removes ${counted(rows - groups, "row")}.`);
}

function groupCard({ size, rows, certainty, confirmed }, threshold) {
  const confirm = () => change("confirm", { rows: rows.map(({ row }) => row) });
  const heading = element(
    "div",
    { className: "heading" },
    note(`${counted(size, "row")}${confirmed ? "" : `; the weakest link has a probability of ${certainty.toFixed(2)}`}`),
    confirmed
      ? element("b", { className: "tag good" }, "Confirmed")
      : element("button", { onclick: confirm }, size > rows.length ? `Confirm the ${rows.length} shown` : "Confirm"),
  );
  const member = (row) => {
    const onclick = () => change("take-out", { row: row.row, threshold });
    const button = element("button", { className: "plain", onclick, ariaLabel: `Take out ${row.id}` }, "Take out");
    return element("div", { className: "member" }, shownRow(row), button);
  };
  return element("li", {}, heading, ...rows.map(member));
}

async function showAnswers() {
  const { answers, total } = await call(`answers?start=${start}`);
  redraw(find("#given"), answers.map(answerCard), total);
}

function answerCard({ left, right, answer, overruled }) {
  const choice = ([word, caption]) => {
    const onclick = () => change("answer", { left: left.id, right: right.id, answer: word });
    return element("button", { className: "plain", ariaPressed: word === answer, onclick }, caption);
  };
  return element(
    "li",
    {},
    ...(overruled ? [element("p", { className: "error" }, "Later answers contradict this one.")] : []),
    element("div", { className: "texts" }, shownRow(left), shownRow(right)),
    element("div", { className: "choices" }, ...Object.entries(WORDS).map(choice)),
  );
}

async function download() {
  const response = await send(`label/download?threshold=${find("#threshold").value}`, undefined, token());
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: twoFiles ? "matches.csv" : "deduplicated.csv" }).click();
}

function open(from) {
  start = Math.max(0, from);
  for (const name of Object.keys(VIEWS)) {
    find(`#${name}-view`).hidden = name !== view();
    find(`a[href="#${name}"]`).ariaCurrent = name === view() ? "page" : null;
  }
  find("#pages").hidden ||= view() === "label";
  perform(() => VIEWS[view()]());
}

for (const button of document.querySelectorAll("[data-answer]")) button.onclick = () => answer(button.dataset.answer);
for (const [id, step] of [["#earlier", -PAGE_SIZE], ["#later", PAGE_SIZE]]) {
  find(id).onclick = () => {
    open(start + step);
    scrollTo(0, 0);
  };
}
find("#undo").onclick = () => change("undo", {});
find("#download").onclick = () => perform(download);
find("#threshold").oninput = () => {
  threshold = find("#threshold").valueAsNumber;
  showOutcome();
};
find("#threshold").onchange = () => waiting < 2 && open(0);
find("#token").onsubmit = (event) => {
  event.preventDefault();
  find("#token").hidden = true;
  open(0);
};
addEventListener("hashchange", () => open(0));
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.type === "password") return;
  // On a layout with no Latin letters, the key in the same place serves.
  const key = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  if (key === "z") change("undo", {});
  else if (Object.hasOwn(KEYS, key)) answer(KEYS[key]);
});
open(0);
