// The list of items, and their traces. Text from the data reaches the page only as text nodes.

const PAGE = 100;
const byId = (id) => document.getElementById(id);
const { arms, viewer } = JSON.parse(document.querySelector("script.about").textContent);
const hasManyDatasets = arms.some(([dataset]) => dataset !== arms[0][0]);
const nameOf = (arm) => (hasManyDatasets ? `${arms[arm][0]}: ${arms[arm][1]}` : arms[arm][1]);

const results = [...document.querySelectorAll("script.results")].flatMap((chunk) => {
  const traces = chunk.nextElementSibling.matches(".traces") && chunk.nextElementSibling;
  return JSON.parse(chunk.textContent).map(([id, arm, item, task, question, reference, answer, grade, calls], line) => {
    return { id, arm, item, task, question, reference, answer, grade, calls, traces, line };
  });
});

async function unzip(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function openTrace({ id, arm, traces, line }) {
  const data = traces && (await unzip(traces.textContent)).split("\n")[line];
  byId("command").textContent = `thoughtloom view ${arms[arm][2]} --result ${id}`;
  document.querySelector("iframe").srcdoc = data ? viewer.join(data) : "This trace did not fit in the page, or is damaged. Try the command above.";
  byId("trace").showModal();
}

function row(result) {
  const made = document.createElement("tr");
  const link = Object.assign(document.createElement("button"), { textContent: result.item });
  for (const content of [link, nameOf(result.arm), result.question, result.reference, result.answer, result.grade]) {
    Object.assign(made.insertCell(), { className: "name" }).append(content);
  }
  made.lastChild.classList.add(result.grade);
  made.insertCell().append(result.calls);
  made.addEventListener("click", () => openTrace(result));
  return made;
}

let first = 0;

function show(step) {
  const [arm, grade, words] = ["arm", "grade", "find"].map((id) => byId(id).value.toLowerCase());
  const mentions = ({ item, task, question, answer }) => `${item} ${task ?? ""} ${question} ${answer}`.toLowerCase().includes(words);
  const wanted = results.filter((result) => (!arm || result.arm === +arm) && (!grade || result.grade === grade) && (!words || mentions(result)));
  first = step ? first + step : 0;
  const last = Math.min(first + PAGE, wanted.length);
  byId("rows").replaceChildren(...wanted.slice(first, last).map(row));
  byId("count").value = wanted.length ? `${first + 1} to ${last} of ${wanted.length}; a click opens a trace` : "none";
  byId("earlier").disabled = first === 0;
  byId("later").disabled = last === wanted.length;
}

byId("arm").append(...arms.map((_, arm) => new Option(nameOf(arm), arm)));
byId("items").addEventListener("input", () => show(0));
byId("items").addEventListener("submit", (event) => event.preventDefault());
byId("earlier").addEventListener("click", () => show(-PAGE));
byId("later").addEventListener("click", () => show(PAGE));
show(0);
