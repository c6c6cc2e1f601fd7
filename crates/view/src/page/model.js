// The trace, indexed for drawing. Its text reaches the page only through `element`, as text nodes.

const labelOf = (id) => id.map(([layer, index]) => `${layer + 1}.${index + 1}`).join("/");
const seconds = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** `root` is the question, which owns the top graph as a complex thought owns its nested one. */
let data, trace, root, thoughts, calls;

function load(json) {
  data = JSON.parse(json);
  trace = data.trace;
  root = { label: "", children: [], calls: [] };
  thoughts = new Map([["", root]]);
  trace.nodes.forEach((node, at) => {
    const owner = thoughts.get(labelOf(node.id.slice(0, -1)));
    const thought = { ...node, ...data.nodes[at], label: labelOf(node.id), owner, children: [], calls: [] };
    thought.parents = node.parents.map((id) => thoughts.get(labelOf(id)));
    thoughts.set(thought.label, thought);
    owner.children.push(thought);
  });
  calls = trace.calls.map((call, at) => ({ ...call, usage: data.callUsage[at], thought: thoughts.get(labelOf(call.node)) }));
  for (const call of trace.tool_calls ?? []) {
    calls.push({ ...call, agent: `tool ${call.tool}`, thought: thoughts.get(labelOf(call.node)) });
  }
  calls.forEach((call) => call.thought.calls.push(call));
}

/** Makes an element from a selector such as `p.hint`. Children that are null or false are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.flat().filter((child) => child !== null && child !== false));
  return made;
}

function button(selector, onClick, ...children) {
  const made = element(`button${selector}`, ...children);
  made.addEventListener("click", onClick);
  return made;
}

