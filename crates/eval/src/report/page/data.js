// The results, gathered by section and question. Text from the data reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const { sections, viewer } = JSON.parse(document.querySelector("script.about").textContent);
const results = [];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

{
  sections.forEach((section) => (section.questions = new Map()));
  // Only a question's first result says what it is.
  let about;
  for (const chunk of document.querySelectorAll("script.results")) {
    const traces = chunk.nextElementSibling.matches(".traces") && chunk.nextElementSibling;
    JSON.parse(chunk.textContent).forEach(([id, [section, arm], grade, score, answer, remark, described], line) => {
      about = described ?? about;
      const { questions, arms } = sections[section];
      if (!questions.has(about.item)) questions.set(about.item, { ...about, byArm: arms.map(() => []) });
      const question = questions.get(about.item);
      const result = { number: results.length, id, arm: arms[arm], question, grade, score, answer, remark, traces, line };
      question.byArm[arm].push(result);
      results.push(result);
    });
  }
}

/** What is listed and which trace is open. It is kept in the address, so that Back and reloading keep it. */
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function go(next, { replace = false } = {}) {
  const address = `#${new URLSearchParams(Object.entries(next).filter(([, value]) => (value ?? "") !== ""))}`;
  history[replace ? "replaceState" : "pushState"]({ isOpenedHere: !replace }, "", address);
  dispatchEvent(new Event("popstate"));
}

