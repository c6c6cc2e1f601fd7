// The graph: the browser lays the layers out, and the edges are drawn over what it decides.

const SVG = "http://www.w3.org/2000/svg";

function drawGraph(owner) {
  owner.edges = document.createElementNS(SVG, "svg");
  owner.edges.classList.add("edges");
  owner.edges.ariaHidden = "true";
  const layers = Map.groupBy(owner.children, (thought) => thought.id.at(-1)[0]);
  owner.graph = element("div.graph", owner.edges, [...layers.values()].map((layer) => element("div.layer", layer.map(drawThought))));
  new ResizeObserver(() => drawEdges(owner)).observe(owner.graph);
  return owner.graph;
}

function drawThought(thought) {
  const tags = [thought.label, thought.final && "final", thought.complex && "complex", thought.onPath && "on the path"];
  thought.face = button(
    ".face",
    () => select(thought),
    element("span.hint", tags.slice(0, 3).filter(Boolean).join(" · ")),
    element("strong", thought.title),
    element("span.outcome", thought.answer ?? `(${thought.state})`),
  );
  thought.face.title = tags.filter(Boolean).join(", ");
  thought.card = element(`div.thought.${thought.state}-state`, thought.face);
  thought.card.dataset.thought = thought.label;
  thought.card.classList.toggle("on-path", thought.onPath);
  if (thought.children.length > 0) {
    thought.toggle = button(".toggle", () => setOpen(thought, thought.graph.hidden));
    thought.card.append(thought.toggle, drawGraph(thought));
    setOpen(thought, false);
  }
  return thought.card;
}

function setOpen(thought, isOpen) {
  thought.graph.hidden = !isOpen;
  thought.card.classList.toggle("open", isOpen);
  thought.toggle.ariaExpanded = isOpen;
  thought.toggle.textContent = `${isOpen ? "▾" : "▸"} ${plural(thought.children.length, "nested thought")}`;
  drawEdges(thought.owner);
}

function drawEdges(owner) {
  if (!owner.graph?.isConnected) return;
  const frame = owner.edges.getBoundingClientRect();
  const draw = (parent, child) => {
    const [from, to] = [parent, child].map((thought) => thought.card.getBoundingClientRect());
    const [x1, x2] = [from, to].map((box) => box.left + box.width / 2 - frame.left);
    const [y1, y2] = [from.bottom - frame.top, to.top - frame.top];
    const bend = (xa, ya, xb, yb) => `C${xa} ${(ya + yb) / 2} ${xb} ${(ya + yb) / 2} ${xb} ${yb}`;
    const gap = parseFloat(getComputedStyle(owner.graph).rowGap);
    // An edge that skips a layer runs down the gutter, or it would seem to join the thoughts in between.
    const skips = child.id.at(-1)[0] - parent.id.at(-1)[0] > 1;
    const gutter = from.left - frame.left - gap / 7;
    const [x, y] = [skips ? gutter : x1, Math.max(y1, y2 - gap)];
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("d", `M${x1} ${y1}${skips ? bend(x1, y1, x, y1 + gap) : ""}V${y}${bend(x, y, x2, y2)}`);
    path.classList.toggle("skips", skips);
    path.classList.toggle("on-path", child.onPath);
    path.classList.toggle("chosen", child.card.classList.contains("chosen"));
    return path;
  };
  const paths = owner.children.flatMap((child) => child.parents.map((parent) => draw(parent, child)));
  const rank = (path) => path.matches(".on-path") + 2 * path.matches(".chosen");
  owner.edges.replaceChildren(...paths.sort((a, b) => rank(a) - rank(b)));
}

/** Moves the focus to the nearest visible button in the direction of an arrow key. */
function moveFocus(event) {
  const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!direction || !event.target.matches("button")) return;
  event.preventDefault();
  const centre = (target) => {
    const box = target.getBoundingClientRect();
    return [box.left + box.width / 2, box.top + box.height / 2];
  };
  const [x, y] = centre(event.target);
  const distance = (target) => {
    const [dx, dy] = [centre(target)[0] - x, centre(target)[1] - y];
    const [ahead, aside] = [dx * direction[0] + dy * direction[1], Math.abs(dx * direction[1] + dy * direction[0])];
    return ahead > 2 && target.offsetParent ? ahead + aside * (direction[0] ? 6 : 1) : Infinity;
  };
  const reachable = [...event.currentTarget.querySelectorAll("button")].map((target) => [distance(target), target]);
  reachable.filter(([far]) => far < Infinity).sort(([a], [b]) => a - b)[0]?.[1].focus();
}

