// The side panel: the run, or one thought, with its calls.

/** A heading and its content, or nothing if there is no content. */
function section(heading, content) {
  const body = typeof content === "string" ? content && [element("p", content)] : content;
  return body?.length ? [element("h3", heading), ...body] : [];
}

function describeRun() {
  return [
    element("h2", "The run"),
    element("p.hint", "Choose a thought or a bar of the timeline to see its prompts and cost."),
    ...section("Stopped", [trace.stop ?? "not yet", trace.reason].filter(Boolean).join(": ")),
    ...section("Started", new Date(trace.started_at).toLocaleString([], { dateStyle: "medium", timeStyle: "long" })),
    ...section("Budget", data.budget),
    ...section("Notes", trace.notes.map((note) => element("p", note))),
  ];
}

function describeThought(thought) {
  const link = (parent) => button(".link", () => select(parent), `${parent.label} ${parent.title}`);
  return [
    button(".link.dismiss", () => select(root), "Close"),
    element("h2", `${thought.label} ${thought.title}`),
    ...section("Thought", thought.content),
    ...section("Answer", thought.answer ?? `(${thought.state})`),
    ...section("Builds on", thought.parents.map(link)),
    ...section("Strategy of its layer", thought.strategy),
    ...section("Notes", thought.notes.map((note) => element("p", note))),
    ...section(thought.children.length ? "Cost, with its nested graph" : "Cost", thought.usage),
  ];
}

function describePart(part) {
  if (part.image === undefined) return element("pre", part.text);
  if (!part.image.startsWith("data:image/")) return element("pre", `Picture: ${part.image}`);
  return Object.assign(element("img"), { src: part.image, alt: "A picture in the prompt" });
}

function describeTurn(turn) {
  const parts = turn.parts.map((at) => trace.parts[at]);
  const text = parts.flatMap((part) => part.text ?? []).join("\n\n");
  return section(`Prompt: ${turn.role}`, [{ text }, ...parts.filter((part) => part.image !== undefined)].map(describePart));
}

function describeCall(call, isOpen) {
  const facts = [seconds(call.latency_ms), call.attempt > 1 && `attempt ${call.attempt}`, call.replayed && "replayed", call.error && "failed"];
  const verbatim = (text) => text && [element("pre", text)];
  const made = element(
    "details",
    element("summary", element("strong", call.agent), " ", element("span.hint", facts.filter(Boolean).join(" · "))),
    call.model && element("p.hint", `${call.model}: ${call.usage}`),
    call.error && element("p.bad", call.error),
    section("Reply", verbatim(call.reply)),
    section("Thinking", verbatim(call.thinking)),
    section("Output", verbatim(call.output)),
    call.tool ? section("Arguments", verbatim(JSON.stringify(call.arguments, null, 2))) : call.prompt.flatMap(describeTurn),
  );
  made.open = isOpen;
  return made;
}

function showDetails(thought, chosenCall) {
  const panel = document.getElementById("details");
  const ownCalls = thought.calls.map((call) => describeCall(call, call === chosenCall));
  panel.replaceChildren(...(thought === root ? describeRun() : describeThought(thought)), ...section("Calls", ownCalls));
  panel.scrollTop = 0;
  panel.querySelector("details[open] summary")?.scrollIntoView({ block: "nearest" });
}

