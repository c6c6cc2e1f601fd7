// Following a run that is still going. What the reader has chosen, opened and scrolled to stays as it is.

function update(json) {
  const isOpen = new Map(nesting().map((thought) => [thought.label, !thought.graph.hidden]));
  const panel = byId("details");
  const unfolded = [...panel.querySelectorAll("details")].map((call) => call.open);
  const scrolled = [byId("graph"), byId("timeline"), panel, document.scrollingElement].map((box) => [box, box.scrollLeft, box.scrollTop]);
  const findFocused = focusFinder();
  const label = chosen.label;

  show(json);
  nesting().forEach((thought) => setOpen(thought, isOpen.get(thought.label) ?? byId("open-all").ariaPressed === "true"));
  select(thoughts.get(label), undefined, { scroll: false });
  panel.querySelectorAll("details").forEach((call, at) => (call.open = unfolded[at]));
  findFocused()?.focus({ preventScroll: true });
  scrolled.forEach(([box, left, top]) => box.scrollTo(left, top));
}

/** Gives a function that finds what has the focus now, once it has been drawn again. */
function focusFinder() {
  const focused = document.activeElement;
  const label = focused.closest(".thought")?.dataset.thought;
  if (label) return () => thoughts.get(label)?.[focused.matches(".toggle") ? "toggle" : "face"];
  const box = focused.parentElement?.closest("#details, #timeline");
  const peers = () => [...box.querySelectorAll(focused.tagName)];
  const place = box && peers().indexOf(focused);
  return () => box && peers()[place];
}

async function follow(shown) {
  if (trace.stop !== null) return;
  const response = await fetch(`${location.origin}${location.pathname}.data`).catch(() => null);
  const text = response?.ok ? await response.text().catch(() => null) : null;
  if (text === null) {
    byId("answer").textContent = response?.status === 404 ? "This run is no longer kept." : "Connection lost. Trying again…";
    byId("answer").classList.add("bad");
    if (response?.status === 404) return;
  } else if (text !== shown) {
    update(text);
  }
  setTimeout(follow, 500, text);
}

follow(byId("data").textContent);
