const REPORTS_AT_ONCE = 20;
const byId = (id) => document.getElementById(id);
const map = L.map("map", { preferCanvas: true, maxZoom: 19, zoomSnap: 0.25 });

// Text only ever goes in through textContent, so a report cannot become markup.
function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function showReports(box, reports) {
  for (const { name, pieces, address, matched, level } of reports.slice(0, REPORTS_AT_ONCE)) {
    const article = add(box, "article");
    add(article, "b", name);
    add(add(article, "div"), "small", `${address} → ${matched} (${level})`);
    const body = add(article, "div");
    for (const [text, label] of pieces) add(body, label ? "mark" : "span", text).title = label;
  }
  const rest = reports.slice(REPORTS_AT_ONCE);
  if (rest.length) {
    const more = add(box, "button", `${rest.length} more here`);
    more.onclick = (event) => {
      event.stopPropagation();
      more.remove();
      showReports(box, rest);
    };
  }
  return box;
}

// Reports at one point share a marker, whose size shows how many they are.
const spots = [new Map(), new Map()];
for (const [name, pieces, points] of JSON.parse(byId("documents").textContent)) {
  for (const [latitude, longitude, isPrimary, address, matched, level] of points) {
    const key = `${latitude},${longitude}`;
    if (!spots[isPrimary].has(key)) spots[isPrimary].set(key, { at: [latitude, longitude], reports: [] });
    spots[isPrimary].get(key).reports.push({ name, pieces, address, matched, level });
  }
}

function markers(group, fillColor) {
  const outline = group.size < 5000;
  const layer = L.featureGroup([...group.values()].map(({ at, reports }) => {
    const radius = Math.min(3 + 2 * Math.sqrt(reports.length), 20) - (outline ? 0 : 2);
    return L.circleMarker(at, { radius, fillColor, fillOpacity: 0.75, stroke: outline, color: "#fff", weight: 1, reports });
  }));
  const popup = (marker) => showReports(document.createElement("div"), marker.options.reports);
  return layer.bindPopup(popup, { minWidth: 340, maxWidth: 420, maxHeight: 320 });
}

const primary = markers(spots[1], "#c62828");
const others = markers(spots[0], "#1565c0");
const streets = L.polyline(JSON.parse(byId("streets").textContent), { color: "#b9b6ad", weight: 1.5, interactive: false });
const basemap = L.tileLayer("https://tile.openstreetmap.org/{z}/{x}/{y}.png", {
  maxZoom: 19,
  attribution: "© OpenStreetMap contributors",
});

if (spots[1].size) map.fitBounds(primary.getBounds(), { padding: [40, 40], maxZoom: 17 });
else map.fitWorld();
streets.addTo(map);
primary.addTo(map);
L.control.scale().addTo(map);
for (const [id, layer] of [["others", others], ["basemap", basemap]]) {
  byId(id).onchange = ({ target }) => (target.checked ? layer.addTo(map) : layer.remove());
}
