import { el } from "./dom.js";

const formatter = (options) => new Intl.NumberFormat("en-GB", options).format;
const whole = formatter({ maximumFractionDigits: 0 });
const significant = formatter({ maximumSignificantDigits: 3 });

export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** Small values keep three digits, so that a little is never shown as nothing. */
export const number = (value) => (Math.abs(value) >= 100 ? whole(value) : significant(value));

/** A value with its unit, or the word "unknown". */
export function amount(value, unit = "") {
  if (value == null) return el("span", { class: "unknown" }, "unknown");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value;
  return `${number(value)}${!unit || unit === "%" ? "" : " "}${unit ?? ""}`;
}

export const day = (moment) =>
  new Date(moment).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });

export const companyLink = (cvr, ...children) => el("a", { href: `companies.html#${new URLSearchParams({ cvr })}` }, children);

/** A firm's name is null where it may be a person's. */
export const companyName = (name, cvr) => name ?? `CVR ${cvr}`;
