const $ = id => document.getElementById(id);
const viewer = new Viewer($("viewer")), editor = new CornerEditor($("editor"));
const BUSY = { uploading: "Uploading…", queued: "Waiting its turn…", running: "Working…" };
const items = [];
let job = "screen", chosen = null, editing = false, viewed = null, uploads = Promise.resolve();

function describe({ state, error, width, height, seconds }) {
  if (state === "done") return `${width} × ${height}, ${seconds.toFixed(1)} s`;
  return BUSY[state] ?? (error ? error[0].toUpperCase() + error.slice(1) : "Cancelled");
}

function draw() {
  const status = chosen?.status ?? {}, done = status.state === "done", busy = status.state in BUSY;
  const finished = items.filter(item => item.status.state === "done").map(item => item.status.id);
  const visible = {
    welcome: !chosen, waiting: chosen && !done && !editing, viewer: done && !editing, editor: editing, editing,
    actions: chosen?.photo && !busy && !editing, adjust: job === "screen", download: done,
    progress: busy, cancel: busy && chosen.photo, retry: !busy && chosen?.photo,
    zip: finished.length > 1, pdf: finished.length && job === "screen",
  };
  for (const [id, shown] of Object.entries(visible)) $(id).hidden = !shown;
  document.body.classList.toggle("empty", !chosen);
  for (const part of document.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== job;
  for (const button of document.querySelectorAll("[data-job]")) button.ariaPressed = button.dataset.job === job;
  for (const item of items) {
    item.button.ariaCurrent = item === chosen;
    item.caption.textContent = describe(item.status);
    item.caption.className = item.status.error ? "bad" : "faint";
  }
  for (const kind of ["zip", "pdf"]) $(kind).href = `/api/results.${kind}?jobs=${finished}`;
  $("state").textContent = chosen ? describe(status) : "";
  $("progress").value = status.progress ?? 0;
  $("note").textContent = status.note?.replace("--corners sets", "you can adjust") ?? "";
  $("download").href = `/api/jobs/${status.id}/result`;
  if (done && viewed !== status.id) {
    viewed = status.id;
    const pictures = ["Before", "After"].map(label => ({ label, src: `/api/jobs/${viewed}/${label.toLowerCase()}` }));
    viewer.show(pictures, [status.width, status.height], { sliding: true })
      .catch(() => $("note").textContent = "The browser cannot show this result, but you can download it.");
  }
}

const forget = url => fetch(url, { method: "DELETE", keepalive: true }).catch(() => {});

function stop(item) {
  if (item.status.id) forget(`/api/jobs/${item.status.id}`);
  item.status = { state: "cancelled" };
  return item.turn = Symbol();
}

async function run(item) {
  if (!item.photo) return;
  const turn = stop(item), options = job === "screen" ? { tone: +$("tone").value, ...item.crop } : { scale: +$("scale").value };
  let status = item.status = { state: "queued" };
  draw();
  try {
    status = await request("POST", "/api/jobs", { job, photos: [item.photo.id], model: $(`${job}-model`).value, ...options });
    while (item.turn === turn && status.state in BUSY) {
      item.status = status;
      draw();
      // Browsers keep few connections, so only a running job holds one open.
      if (status.state === "queued") await new Promise(resume => setTimeout(resume, 200));
      status = await request("GET", `/api/jobs/${status.id}?wait=${status.state === "queued" ? 0 : 0.25}`);
    }
  } catch (error) {
    status = { ...status, state: "failed", error: error.message };
  }
  if (item.turn === turn) item.status = status;
  else if (status.id && !status.error) forget(`/api/jobs/${status.id}`);
  draw();
}

function choose(item) {
  [chosen, editing] = [item, false];
  draw();
}

function remove(item) {
  const place = items.indexOf(item);
  items.splice(place, 1);
  item.turn = null;
  item.button.parentElement.remove();
  if (item.photo) forget(`/api/photos/${item.photo.id}`);
  choose(item === chosen ? items[place] ?? items.at(-1) : chosen);
}

async function upload(item, file) {
  try {
    item.photo = await request("POST", `/api/photos?name=${encodeURIComponent(file.name.toWellFormed())}`, file);
    if (items.includes(item)) run(item);
    else forget(`/api/photos/${item.photo.id}`);
  } catch (error) {
    item.status = { state: "failed", error: error.message };
    draw();
  }
}

function add(files) {
  [...files].forEach((file, index) => {
    const item = { status: { state: "uploading" }, caption: element("small"), crop: {} };
    item.button = element("button", { className: "choose", onclick: () => choose(item) }, element("span", {}, file.name), item.caption);
    const cross = element("button", { className: "remove", ariaLabel: `Remove ${file.name}`, onclick: () => remove(item) }, "✕");
    $("list").append(element("li", {}, item.button, cross));
    items.push(item);
    uploads = uploads.then(() => upload(item, file));
    if (index === 0) choose(item);
  });
  draw();
}

function runAll() {
  editing = false;
  new Set([chosen, ...items]).forEach(item => item && run(item));
  draw();
}

function recrop(crop) {
  [chosen.crop, editing] = [crop, false];
  run(chosen);
}

for (const button of document.querySelectorAll("[data-pick]")) button.onclick = () => $("files").click();
for (const button of document.querySelectorAll("[data-job]")) button.onclick = () => {
  if (job === button.dataset.job) return;
  job = button.dataset.job;
  runAll();
};
document.querySelector("header").onchange = runAll;
$("files").onchange = () => { add($("files").files); $("files").value = ""; };
$("cancel").onclick = () => { stop(chosen); draw(); };
$("retry").onclick = () => run(chosen);
$("adjust").onclick = () => {
  editing = true;
  draw();
  editor.open(`/api/photos/${chosen.photo.id}`, [chosen.photo.width, chosen.photo.height], chosen.status.corners);
  $("apply").focus();
};
$("apply").onclick = () => recrop({ corners: String(editor.corners) });
$("whole").onclick = () => recrop({ crop: false });
$("turn").onclick = () => editor.turn();
$("back").onclick = () => choose(chosen);
for (const name of ["dragover", "dragleave", "drop"]) addEventListener(name, event => {
  event.preventDefault();
  document.body.classList.toggle("dropping", name === "dragover");
  if (name === "drop") add(event.dataTransfer.files);
});
addEventListener("paste", event => add(event.clipboardData.files));
addEventListener("pagehide", event => event.persisted || [...items].forEach(remove));
draw();
