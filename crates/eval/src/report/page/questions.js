// The questions, with a column for each arm.

const PAGE = 100;
const CONTROLS = ["section", "arm", "grade", "find"];

const mean = (tries) => tries.reduce((sum, { score }) => sum + score, 0) / tries.length;
const counted = (tries) => tries.filter(({ grade }) => grade !== "outage");
const lead = (question, one, other) => mean(counted(question.byArm[one])) - mean(counted(question.byArm[other]));

function isWanted(question, { arm, against, grade, find, item, column, is, least, most }) {
  const all = question.byArm.flat();
  const tries = arm === undefined ? all : (question.byArm[arm] ?? []);
  const words = () => [question.item, question.cells.task, question.text, question.reference, ...all.map(({ answer }) => answer)].join(" ");
  const hasGrade = {
    differ: () => all.some(({ score }) => score !== all[0].score),
    "not right": () => tries.some((result) => result.grade !== "correct"),
  }[grade] ?? (() => tries.some((result) => result.grade === grade));
  return (
    (!grade || hasGrade()) &&
    (against === undefined || Math.abs(lead(question, arm, against)) > 1e-9) &&
    (item === undefined || question.item === item) &&
    (column === undefined || question.cells[column] === (is ?? "")) &&
    (least === undefined || (question.size >= +least && question.size <= +most)) &&
    (!find || words().toLowerCase().includes(find.toLowerCase()))
  );
}

/** What a click on a figure has narrowed the list to. */
function describe({ arm, against, item, column, is, least, most }, arms) {
  if (against !== undefined) return `Where ${arms[arm].label} and ${arms[against].label} differ.`;
  if (column !== undefined) return `Where ${column} is “${is ?? ""}”.`;
  if (least !== undefined) return `Graphs of ${least} to ${most} vertices.`;
  return item === undefined ? "" : "One question.";
}

/** Questions that begin alike differ at their end. */
const shortened = (text) => (text.length > 260 ? `${text.slice(0, 100)} … ${text.slice(-150)}` : text);

function resultButton(result) {
  const { grade, score, answer, remark, number } = result;
  const mark = element("b", { className: grade }, score > 0 && score < 1 ? `${Math.round(100 * score)}%` : grade);
  return element("button", { title: remark, onclick: () => go({ ...state(), trace: number }) }, mark, " ", answer || remark);
}

function row(question, columns, arms) {
  const cell = (label, ...content) => {
    const made = element("td", {}, ...content);
    made.dataset.label = label;
    return made;
  };
  const asked = cell("", element("small", {}, question.item), element("span", { title: question.text }, shortened(question.text)));
  const answers = columns.map((arm) => cell(arms[arm].label, ...question.byArm[arm].map(resultButton)));
  return element("tr", {}, asked, cell("right answer", shortened(question.reference)), ...answers);
}

let listed;

function showQuestions() {
  const { trace, ...filter } = state();
  // Opening a trace changes nothing here, and drawing the list again would lose the focus.
  if (listed === (listed = JSON.stringify(filter))) return;
  const { arms, questions } = sections[filter.section ?? 0];
  byId("arm").replaceChildren(new Option("any", ""), ...arms.map(({ label }, arm) => new Option(label, arm)));
  for (const id of CONTROLS) byId(id).value = filter[id] ?? (id === "section" ? 0 : "");

  const wanted = [...questions.values()].filter((question) => isWanted(question, filter));
  const pair = filter.against === undefined ? [] : [+filter.arm, +filter.against];
  if (pair.length) wanted.sort((a, b) => lead(b, ...pair) - lead(a, ...pair));
  const columns = [...new Set([...pair, ...arms.keys()])];
  const first = +(filter.from ?? 0);
  const last = Math.min(first + PAGE, wanted.length);
  const headings = ["question", "right answer", ...columns.map((arm) => arms[arm].label)];
  byId("headings").replaceChildren(...headings.map((heading) => element("th", {}, heading)));
  byId("rows").replaceChildren(...wanted.slice(first, last).map((question) => row(question, columns, arms)));
  byId("count").value = wanted.length ? `${first + 1} to ${last} of ${wanted.length}; a click on an answer opens its trace` : "none";
  byId("narrowed").textContent = describe(filter, arms);
  byId("narrowed").parentElement.hidden = !describe(filter, arms);
  byId("earlier").disabled = first === 0;
  byId("later").disabled = last === wanted.length;
}

function onInput({ target: { id, value } }) {
  const kept = id === "section" ? {} : { ...state(), from: "", ...(id === "arm" && { against: "" }) };
  go({ ...kept, [id]: value }, { replace: id === "find" });
}

const turn = (step) => () => go({ ...state(), from: +(state().from ?? 0) + step });

if (sections.length) {
  byId("section").append(...sections.map(({ dataset }, at) => new Option(dataset, at)));
  byId("section").parentElement.hidden = sections.length === 1;
  byId("questions").addEventListener("input", onInput);
  byId("questions").addEventListener("submit", (event) => event.preventDefault());
  byId("earlier").addEventListener("click", turn(-PAGE));
  byId("later").addEventListener("click", turn(PAGE));
  byId("widen").addEventListener("click", () => go({ section: state().section }));
  for (const link of document.querySelectorAll("a[data-filter]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      go(JSON.parse(link.dataset.filter));
      byId("questions").focus({ preventScroll: true });
      byId("questions").scrollIntoView();
    });
  }
  addEventListener("popstate", showQuestions);
  showQuestions();
}
