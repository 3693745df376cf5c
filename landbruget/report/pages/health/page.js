import { lineChart, sparkline } from "../../static/charts.js";
import { el, pageData, show } from "../../static/dom.js";

const SPARK_VERSIONS = 26;

for (const [lake, sizes] of Object.entries(pageData())) {
  const section = document.querySelector(`[data-lake="${lake}"]`);
  for (const row of section.querySelectorAll("[data-table]")) {
    const rows = sizes[row.dataset.table]?.slice(-SPARK_VERSIONS).map(([, count]) => count);
    if (rows) show(row.querySelector("[data-spark]"), sparkline(rows));
  }

  const choice = show(section.querySelector("select"), Object.keys(sizes).map((name) => el("option", {}, name)));
  const draw = () => {
    const points = sizes[choice.value];
    const note = points.length > 1 ? null : "one point so far; later runs add to it";
    const series = [{ name: choice.value, points }];
    show(section.querySelector("[data-chart]"), lineChart({ title: `Rows in ${choice.value}`, note, series, height: 200 }));
  };
  choice.addEventListener("change", draw);
  draw();
}
