// Following a run that is still going. What the reader has chosen and opened stays as it is.

async function follow(shown) {
  if (trace.stop !== null) return;
  const response = await fetch(`${location.origin}${location.pathname}.data`).catch(() => null);
  if (response?.status === 404) return void (byId("answer").textContent = "This run is no longer kept.");
  const text = response?.ok ? await response.text() : shown;
  if (text !== shown) {
    const opened = nesting().filter((thought) => !thought.graph.hidden);
    const [label, panel] = [chosen.label, byId("details")];
    const [unfolded, scrolled] = [[...panel.querySelectorAll("details")].map((call) => call.open), panel.scrollTop];
    const focused = document.activeElement.closest(".thought")?.dataset.thought;
    show(text);
    (byId("open-all").ariaPressed === "true" ? nesting() : opened).forEach(({ label }) => setOpen(thoughts.get(label), true));
    select(thoughts.get(label));
    panel.querySelectorAll("details").forEach((call, at) => (call.open = unfolded[at]));
    panel.scrollTop = scrolled;
    thoughts.get(focused)?.face.focus();
  }
  setTimeout(follow, 500, text);
}

follow(byId("data").textContent);
