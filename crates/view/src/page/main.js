// Putting the page together.

let chosen;

function select(thought, chosenCall, { scroll = true } = {}) {
  chosen = thought;
  document.querySelectorAll(".chosen").forEach((marked) => marked.classList.remove("chosen"));
  for (let owner = thought.owner; scroll && owner?.toggle; owner = owner.owner) setOpen(owner, true);
  (chosenCall ? [chosenCall] : thought === root ? [] : thought.calls).forEach((call) => call.bar.classList.add("chosen"));
  if (thought !== root) {
    thought.card.classList.add("chosen");
    drawEdges(thought.owner);
  }
  showDetails(thought, chosenCall);
  document.body.classList.toggle("has-choice", thought !== root || Boolean(chosenCall));
  if (scroll) thought.face?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const byId = (id) => document.getElementById(id);

function onPress(id, act) {
  byId(id).addEventListener("click", ({ currentTarget }) => {
    const isPressed = currentTarget.ariaPressed !== "true";
    currentTarget.ariaPressed = isPressed;
    act(isPressed);
  });
}

const nesting = () => [...thoughts.values()].filter((thought) => thought !== root && thought.children.length > 0);

const finalThought = () => root.children.findLast((thought) => thought.final);

/** A report gives the answer's grade. */
function showMark({ grade, reference, remark }) {
  byId("mark").hidden = false;
  byId("mark").textContent = [`Marked ${grade}.`, reference && `The right answer is: ${reference}`, remark].filter(Boolean).join(" ");
  byId("answer").classList.toggle("bad", grade !== "correct");
}

function onKey(event) {
  const isInDetails = byId("details").contains(event.target);
  if (event.key === "Tab" && !event.shiftKey && event.target === chosen.face) {
    event.preventDefault();
    byId("details").focus();
  } else if (event.key === "Escape" && data.mark) {
    parent.postMessage("close", "*");
  } else if (event.key === "Escape") {
    if (isInDetails) chosen.face?.focus();
    select(root);
  }
}

function show(json) {
  load(json);
  const isRunning = trace.stop === null;
  const replayed = calls.filter((call) => call.replayed).length;
  const label = !isRunning && trace.stop !== "answered" && `stopped: ${trace.stop.replace("_", " ")}`;
  const facts = [trace.strategy, trace.model, data.usage, !isRunning && seconds(trace.duration_ms), replayed && `${replayed} replayed`, label];
  byId("question").textContent = trace.question;
  byId("answer").textContent = data.answer ?? (isRunning ? "Still running…" : `No answer: ${trace.reason}`);
  byId("answer").classList.toggle("bad", data.answer === null && !isRunning);
  byId("answer").classList.toggle("unsure", isRunning || trace.stop !== "answered");
  if (data.mark) showMark(data.mark);
  byId("final").hidden = !finalThought();
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  byId("graph").replaceChildren(root.children.length ? drawGraph(root) : element("p.hint", "This run has no thoughts."));
  byId("timeline").replaceChildren(...drawTimeline());
  byId("open-all").hidden = nesting().length === 0;
}

show(byId("data").textContent);
byId("overview").addEventListener("click", () => select(root));
byId("final").addEventListener("click", () => (select(finalThought()), finalThought().face.focus()));
onPress("open-all", (isOpen) => nesting().forEach((thought) => setOpen(thought, isOpen)));
onPress("only-path", (isOn) => byId("graph").classList.toggle("only-path", isOn));
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
byId("graph").addEventListener("keydown", moveFocus);
byId("timeline").addEventListener("keydown", moveFocus);
document.addEventListener("keydown", onKey);
select(root);
// On a phone the graph does not scroll by itself, and the page opens at its question.
if (finalThought()) byId("graph").scrollTop = finalThought().card.getBoundingClientRect().bottom - byId("graph").getBoundingClientRect().bottom + 20;
