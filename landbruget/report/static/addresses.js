// Looks addresses up in Klimadatastyrelsen's Adressevælger, if the site was built with --addresses.

import { SITE, request } from "./dom.js";
import { t } from "./format.js";

const LONGEST_QUERY = 73;

async function ask(path, query = {}) {
  const { url, token } = SITE.addresses;
  const options = { referrerPolicy: "no-referrer", signal: AbortSignal.timeout(8000) };
  const reply = await (await request(`${url}/${path}?${new URLSearchParams({ ...query, token })}`, options)).json();
  if (reply.status !== "ok") throw new Error(reply.beskrivelse);
  return reply;
}

/** A hit without an `address` is only a street, which the search goes on from. */
export async function findAddresses(text) {
  const { fund } = await ask("husnumre/soeg", { tekst: text.slice(0, LONGEST_QUERY), maksimum: 20 });
  return fund.map(({ type, id, titel: label }) =>
    (type === "husnummer" ? { label, address: id, detail: t("kinds.address") } : { label, detail: t("kinds.street") }));
}

export async function addressPoint(id) {
  const { x, y } = (await ask(`husnumre/${encodeURIComponent(id)}`)).husnummer.adgangspunkt.koordinater;
  return inDegrees(x, y).map((degrees) => degrees.toFixed(5)).join(",");
}

/** Longitude and latitude of a point in EPSG:25832, by Krüger's series to the second order, which is good to centimetres. */
function inDegrees(east, north) {
  const { sin, cos, sinh, cosh, asin, atan, PI } = Math;
  const n = 1 / (2 * 298.257222101 - 1);
  const radius = (0.9996 * 6378137 * (1 + (n * n) / 4)) / (1 + n);
  const [u, v] = [north / radius, (east - 500_000) / radius];
  const series = (terms, part) => terms.reduce((sum, term, place) => sum + term * part(2 * (place + 1)), 0);
  const beta = [n / 2 - (2 * n * n) / 3, (n * n) / 48];
  const xi = u - series(beta, (k) => sin(k * u) * cosh(k * v));
  const eta = v - series(beta, (k) => cos(k * u) * sinh(k * v));
  const chi = asin(sin(xi) / cosh(eta));
  const latitude = chi + series([2 * n - (2 * n * n) / 3, (7 * n * n) / 3], (k) => sin(k * chi));
  return [9 + (atan(sinh(eta) / cos(xi)) * 180) / PI, (latitude * 180) / PI];
}
