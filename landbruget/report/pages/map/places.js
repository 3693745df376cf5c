// Names on the map are elements of the page, since lettering in the map itself would need font files.

import { el, show } from "../../static/dom.js";

const NAMES_FROM_ZOOM = 7.5;

export function showPlaces(map, places, chooser) {
  const markers = places.map(({ name, point }) =>
    new maplibregl.Marker({ element: el("span", { class: "place" }, name) }).setLngLat(point).addTo(map));

  // The largest municipalities come first, and a name that would cover one of theirs is left out.
  function thin() {
    const taken = [];
    for (const marker of markers) {
      const { x, y } = map.project(marker.getLngLat());
      const fits = map.getZoom() >= NAMES_FROM_ZOOM && taken.every((at) => Math.abs(at.x - x) > 150 || Math.abs(at.y - y) > 60);
      marker.getElement().hidden = !fits;
      if (fits) taken.push({ x, y });
    }
  }
  map.on("zoomend", thin);
  thin();

  const sorted = places.toSorted((a, b) => a.name.localeCompare(b.name, "da", { numeric: true }));
  chooser.hidden = !places.length;
  show(chooser, el("option", { disabled: true, selected: true }, "Go to…"), sorted.map(({ name }) => el("option", {}, name)));
  chooser.addEventListener("change", () => {
    map.fitBounds(sorted[chooser.selectedIndex - 1].bounds, { padding: 16, animate: false });
    chooser.selectedIndex = 0;
  });
}
