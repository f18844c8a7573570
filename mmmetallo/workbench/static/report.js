// Making the report, and showing it.

import { byId, element, refill, say } from "./dom.js";
import { store, update, watch } from "./store.js";
import { change, pulse } from "./sync.js";

const progress = byId("progress-dialog");

function showReport({ files }) {
  byId("saved-in").textContent = `Saved in ${store.constants.out}`;
  refill(byId("downloads"), files.map((name) => element("a", { href: `results/${name}`, download: name }, name)));
  byId("report").src = "results/report.html";
  byId("report-dialog").showModal();
}

watch(() => store.report, ({ report }) => {
  if (report.is_running) {
    const { done, total, current } = report;
    byId("progress").removeAttribute("value");
    if (done) byId("progress").value = done / total;
    byId("progress-text").textContent = !total ? "Getting ready" : done < total ? `Field ${done + 1} of ${total}: ${current}` : "Writing the tables";
    byId("stop").disabled = report.is_stopped;
    if (!progress.open) progress.showModal();
  } else if (progress.open) {
    progress.close();
    if (report.problem) say(report.problem);
    else showReport(report);
  }
});

watch(() => store.options.model, () => (byId("make-report").disabled = !store.options.model));

byId("make-report").onclick = async () => {
  if (!(await change("report"))) return;
  update({ report: { is_running: true } }); // a short run may be over by the next pulse
  pulse();
};
byId("stop").onclick = () => change("stop");
progress.oncancel = (event) => event.preventDefault();
