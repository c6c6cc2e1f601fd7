// One result's trace, in a dialog.

async function unzip(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const shellWord = (text) => (/^[\w./][\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

async function showTrace() {
  const dialog = byId("trace");
  const result = results[state().trace];
  if (!result) return dialog.close();
  const { id, arm, question, grade, remark, traces, line } = result;
  const data = traces && (await unzip(traces.textContent)).split("\n")[line];
  if (results[state().trace] !== result) return;
  const marked = data && JSON.stringify({ ...JSON.parse(data), mark: { grade, reference: question.reference, remark } });
  const page = data ? viewer.join(marked.replaceAll("<", "\\u003c")) : "This trace did not fit in the page, or is damaged. Try the command above.";
  byId("command").textContent = `thoughtloom view ${shellWord(arm.file)} --result ${id}`;
  // A frame that is given another page adds a step to the history, and a new frame does not.
  dialog.querySelector("iframe")?.remove();
  dialog.append(element("iframe", { title: "Trace", sandbox: "allow-scripts", srcdoc: page }));
  if (!dialog.open) dialog.showModal();
}

byId("trace").addEventListener("close", () => {
  if (state().trace === undefined) return;
  if (history.state?.isOpenedHere) history.back();
  else go({ ...state(), trace: "" }, { replace: true });
});
addEventListener("message", ({ data }) => data === "close" && byId("trace").close());
addEventListener("popstate", showTrace);
showTrace();

