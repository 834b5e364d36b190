import { counted, element, find, number, onToken, passage, request, send, underlined, why } from "./common.js";

const PAGE_SIZE = 20;
const OUT_OF_DATE = [409, 422];
const KEYS = { s: "same", d: "different", u: "unsure" };
const WORDS = { same: "Same", different: "Different", unsure: "Unsure" };
const VIEWS = { label: showNext, review: showGroups, answers: showAnswers };

// A duplicated tab inherits the storage, so only a reload may keep the name by which changes are undone.
if (performance.getEntriesByType("navigation")[0].type !== "reload") sessionStorage.removeItem("tab");
sessionStorage.tab ??= crypto.getRandomValues(new Uint32Array(2)).join("-");

let question = null;
let review = null;
let start = 0;
let work = Promise.resolve();
let waiting = 0;

const view = () => (Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "label");
const call = (route, body) => request(`label/${route}`, body);
const percent = (share, round = Math.round) => `${round(100 * share)}%`;
const note = (...parts) => element("p", { className: "note" }, ...parts);

// By the second click of a double-click, the next item may stand under the pointer.
const singleClick = (action) => (event) => event.detail < 2 && action();

function showMessages({ trouble = "", done = "" }) {
  find("#trouble").textContent = trouble;
  find("#done").textContent = done;
}

// One thing at a time, in order, so that an older reply never replaces a newer one.
// A task may return a sentence about what it did.
function perform(task) {
  find("main").ariaBusy = ++waiting > 0;
  work = work
    .then(task)
    .then(
      (done) => showMessages({ done }),
      async (error) => {
        showMessages({ trouble: error.message });
        if (OUT_OF_DATE.includes(error.status)) await VIEWS[view()]();
      },
    )
    .catch((error) => showMessages({ trouble: error.message }))
    .finally(() => (find("main").ariaBusy = --waiting > 0));
}

// A press that comes before the next pair is on the screen cannot have been meant for it.
function change(route, body, done) {
  if (waiting) return;
  perform(async () => {
    const reply = await call(route, { ...body, tab: sessionStorage.tab });
    await (view() === "label" ? showQuestion(reply) : VIEWS[view()]());
    return reply.undone ? `Undone: ${reply.undone}.` : done;
  });
}

const undo = () => change("undo", {});

function answer(word) {
  if (view() === "label" && question?.left) {
    change("answer", { left: question.left.id, right: question.right.id, answer: word, seen: question.seen });
  }
}

function fields({ id, file, fields }) {
  const pairs = [[file ? `${file} id` : "id", id], ...fields];
  const entry = ([name, value]) =>
    element("div", {}, element("dt", {}, element("bdi", {}, name)), element("dd", {}, element("bdi", {}, value)));
  return element("dl", {}, ...pairs.map(entry));
}

const shownRow = (row) =>
  element("div", {}, passage(row.lines, row.deciding), fields(row), ...(row.reason ? [why(row.reason)] : []));

function markedRow(row) {
  const text = element("p", { className: "text", dir: "auto" });
  let place = 0;
  for (const [run, differs] of row.marks) {
    const parts = underlined(row.deciding, place, place + run.length);
    text.append(...(differs ? [element("mark", {}, ...parts)] : parts));
    place += run.length;
  }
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
  find("#why").replaceChildren(...(reply.reason ? [why(reply.reason)] : []));
  find("#choices").hidden = !reply.left;
  find("#counts").textContent =
    `${counted(same + different + unsure, "answer")} saved: ` +
    `${number(same)} same, ${number(different)} different, ${number(unsure)} unsure.`;
  const range = ([low, middle, high]) => `${percent(middle)} (${percent(low, Math.floor)} to ${percent(high, Math.ceil)})`;
  find("#estimate").textContent = precision
    ? `Of the matches that anas would make now, about ${range(precision)} are right: its precision. ` +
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
  const { threshold } = sessionStorage;
  review = await call(`groups?start=${start}${threshold ? `&threshold=${threshold}` : ""}`);
  find("#threshold").value = sessionStorage.threshold ?? review.threshold;
  find("#suggested").textContent = `(default: ${review.suggested.toFixed(2)})`;
  find("#download").textContent = review.two_files ? "Download the matches" : "Download the deduplicated file";
  showOutcome();
  redraw(find("#groups"), review.groups.map((group) => groupCard(group, review.threshold)), review.total);
}

function showOutcome() {
  const chosen = find("#threshold").valueAsNumber;
  const [, groups, rows] = review?.counts.find(([each]) => each === chosen) ?? [chosen, 0, 0];
  find("#chosen").textContent = chosen.toFixed(2);
  find("#outcome").textContent =
    `${counted(groups, "group")} with ${counted(rows, "row")}.` +
    (review?.two_files ? "" : ` Keeping the first of each removes ${counted(rows - groups, "row")}.`);
}

function groupCard({ size, rows, certainty, confirmed, confirmed_rows, seen }, threshold) {
  const confirm = singleClick(() =>
    change("confirm", { rows: rows.map(({ row }) => row), seen }, `Confirmed ${counted(rows.length, "row")} as the same.`),
  );
  let facts = counted(size, "row");
  if (!confirmed && confirmed_rows > 1) facts += `, ${number(confirmed_rows)} of them confirmed`;
  if (!confirmed) facts += `; the weakest link has a probability of ${certainty.toFixed(2)}`;
  const heading = element(
    "div",
    { className: "heading" },
    note(facts),
    confirmed
      ? element("b", { className: "tag good" }, "Confirmed")
      : element("button", { onclick: confirm }, size > rows.length ? `Confirm the ${rows.length} shown` : "Confirm"),
  );
  const member = (row) => {
    const done = `Took out the row with the id ${row.id}. It now stands alone.`;
    const onclick = singleClick(() => change("take-out", { row: row.row, threshold, seen }, done));
    const button = element("button", { className: "plain", onclick, ariaLabel: `Take out ${row.id}` }, "Take out");
    return element("div", { className: "member" }, shownRow(row), button);
  };
  return element("li", {}, heading, ...rows.map(member));
}

async function showAnswers() {
  const filter = { start, search: find("#search").value, overruled: find("#overruled").checked };
  const { answers, total, overruled } = await call(`answers?${new URLSearchParams(filter)}`);
  find("#contradicted").hidden = !overruled && !filter.overruled;
  find("#contradicted span").textContent = `Only the ${counted(overruled, "answer")} that later ones contradict`;
  redraw(find("#given"), answers.map(answerCard), total);
}

function answerCard({ left, right, answer, overruled, seen }) {
  const choice = ([word, caption]) => {
    const onclick = singleClick(() => change("answer", { left: left.id, right: right.id, answer: word, seen }));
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
  const response = await send(`label/download?threshold=${find("#threshold").value}&seen=${review.seen}`);
  const href = URL.createObjectURL(await response.blob());
  const [, name] = response.headers.get("Content-Disposition").split('"');
  element("a", { href, download: name }).click();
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

// A refresh that is still waiting its turn will read the controls as they are then.
const refresh = () => waiting < 2 && open(0);

for (const button of document.querySelectorAll("[data-answer]")) {
  button.onclick = singleClick(() => answer(button.dataset.answer));
}
for (const [id, step] of [["#earlier", -PAGE_SIZE], ["#later", PAGE_SIZE]]) {
  find(id).onclick = () => {
    open(start + step);
    scrollTo(0, 0);
  };
}
find("#undo").onclick = singleClick(undo);
find("#download").onclick = singleClick(() => perform(download));
find("#threshold").oninput = () => {
  sessionStorage.threshold = find("#threshold").value;
  showOutcome();
};
find("#threshold").onchange = refresh;
find("#search").oninput = refresh;
find("#overruled").onchange = refresh;
onToken(refresh);
addEventListener("hashchange", () => open(0));
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (["password", "search"].includes(event.target.type)) return;
  // On a layout with no Latin letters, the key in the same place serves.
  const key = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  if (key === "z") undo();
  else if (Object.hasOwn(KEYS, key)) answer(KEYS[key]);
});
open(0);
