// The timeline: a bar for each call, with calls that overlap in lanes of their own.

function drawTimeline() {
  const end = calls.reduce((latest, call) => Math.max(latest, call.start_ms + call.latency_ms), 1);
  const agents = [...new Set(calls.map((call) => call.agent))];
  const tinted = (target, agent) => {
    target.style.setProperty("--hue", 250 + (360 * agents.indexOf(agent)) / agents.length);
    return target;
  };
  const lanes = [];
  for (const call of calls.toSorted((a, b) => a.start_ms - b.start_ms)) {
    const lane = lanes.find((lane) => lane.freeAt <= call.start_ms) ?? lanes[lanes.push({ row: element("div.lane") }) - 1];
    lane.freeAt = call.start_ms + call.latency_ms;
    call.bar = tinted(button(".bar", () => select(call.thought, call)), call.agent);
    call.bar.title = call.bar.ariaLabel = `${call.agent} ${call.thought.label} (${seconds(call.latency_ms)})`;
    // One stop for Tab; the arrow keys reach the other bars.
    call.bar.tabIndex = call === calls[0] ? 0 : -1;
    call.bar.classList.toggle("replayed", call.replayed);
    call.bar.classList.toggle("bad", call.error !== null);
    Object.assign(call.bar.style, { left: `${(100 * call.start_ms) / end}%`, width: `${(100 * call.latency_ms) / end}%` });
    lane.row.append(call.bar);
  }
  return [
    element("div.legend.hint", element("strong", "Calls"), agents.map((agent) => element("span", tinted(element("i.swatch"), agent), agent))),
    ...lanes.map((lane) => lane.row),
    element("div.axis.hint", [0, 0.25, 0.5, 0.75, 1].map((part) => element("span", seconds(Math.round(part * end))))),
  ];
}

