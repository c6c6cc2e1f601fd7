// Putting the page together.

let chosen;

function select(thought, chosenCall) {
  chosen = thought;
  document.querySelectorAll(".chosen").forEach((marked) => marked.classList.remove("chosen"));
  for (let owner = thought.owner; owner?.toggle; owner = owner.owner) setOpen(owner, true);
  (chosenCall ? [chosenCall] : thought === root ? [] : thought.calls).forEach((call) => call.bar.classList.add("chosen"));
  if (thought !== root) {
    thought.card.classList.add("chosen");
    thought.face.scrollIntoView({ block: "nearest", inline: "nearest" });
    drawEdges(thought.owner);
  }
  showDetails(thought, chosenCall);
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

function show(json) {
  load(json);
  const isRunning = trace.stop === null;
  const replayed = calls.filter((call) => call.replayed).length;
  const label = !isRunning && trace.stop !== "answered" && `stopped: ${trace.stop.replace("_", " ")}`;
  const facts = [trace.strategy, trace.model, data.usage, !isRunning && seconds(trace.duration_ms), replayed && `${replayed} replayed`, label];
  byId("question").textContent = trace.question;
  byId("answer").textContent = data.answer ?? (isRunning ? "Still running…" : `No answer: ${trace.reason}`);
  byId("answer").classList.toggle("bad", data.answer === null && !isRunning);
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  byId("graph").replaceChildren(root.children.length ? drawGraph(root) : element("p.hint", "This run has no thoughts."));
  byId("timeline").replaceChildren(...drawTimeline());
  byId("open-all").hidden = nesting().length === 0;
}

show(byId("data").textContent);
byId("overview").addEventListener("click", () => select(root));
onPress("open-all", (isOpen) => nesting().forEach((thought) => setOpen(thought, isOpen)));
onPress("only-path", (isOn) => byId("graph").classList.toggle("only-path", isOn));
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
byId("graph").addEventListener("keydown", moveFocus);
byId("timeline").addEventListener("keydown", moveFocus);
document.addEventListener("keydown", ({ key }) => key === "Escape" && select(root));
select(root);
