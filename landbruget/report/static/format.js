// Texts, numbers and dates in the page's language.

import { entry } from "./dom.js";

export const LANGUAGE = document.documentElement.lang;
export const LOCALE = { da: "da-DK", en: "en-GB" }[LANGUAGE];
const TEXTS = (await import(`../texts/${LANGUAGE}.js`)).default;
const plurals = new Intl.PluralRules(LOCALE);
const formatter = (options) => new Intl.NumberFormat(LOCALE, options).format;
const DECIMALS = [0, 1, 2, 3, 4, 5, 6].map((digits) => formatter({ minimumFractionDigits: digits, maximumFractionDigits: digits }));
const [small, middling] = [formatter({ maximumSignificantDigits: 3 }), formatter({ maximumFractionDigits: 1 })];

const abridged = formatter({ notation: "compact", maximumSignificantDigits: 3 });

/** A number for a chart. Thousands are written out, since Danish abridges them to `t`, which is also tonnes. */
export const compact = (value) => (Math.abs(value) >= 1e6 ? abridged : Math.abs(value) >= 100 ? DECIMALS[0] : small)(value);
export const list = (words) => new Intl.ListFormat(LOCALE).format(words);
export const alphabetical = new Intl.Collator(LOCALE, { numeric: true }).compare;

/** Small values keep three digits, so that a little is never shown as nothing. */
export const number = (value) => (Math.abs(value) >= 10_000 ? DECIMALS[0] : Math.abs(value) >= 10 ? middling : small)(value);

/** A format with enough decimals to tell all the different values apart, and from zero. */
export function distinctly(values) {
  const different = [...new Set([0, ...values])];
  const least = different.every(Number.isInteger) || Math.min(...values) >= 1000 ? 0 : Math.max(...values) >= 10 ? 1 : 2;
  return DECIMALS.slice(least).find((format) => new Set(different.map(format)).size === different.length) ?? DECIMALS.at(-1);
}

export const dated = (options) => (moment) => new Date(moment).toLocaleString(LOCALE, { ...options, timeZone: "UTC" });
export const day = dated({ day: "numeric", month: "short", year: "numeric" });

const filled = (text, values) =>
  text.replace(/{(\w+)}/g, (_, name) => (typeof values[name] === "number" && name !== "year" ? number(values[name]) : values[name]));

/** The text with this key. A `count` among the values chooses between its plural forms. */
export function t(key, values = {}) {
  const text = entry(TEXTS, `${key}.${plurals.select(values.count)}`) ?? entry(TEXTS, key);
  if (text == null) console.error(`The text ${key} is missing.`);
  return filled(text ?? key, values);
}

/** The text for a name that comes from the data, or else `otherwise`. */
export const named = (group, name, otherwise = name) => entry(TEXTS, `${group}.${name}`) ?? otherwise;

const VARYING = /\d{4}-\d\d-\d\d|\d+/g;

/** Translate a phrase from gold, such as a period. Its key is its English wording, with `#` for each date and number. */
export function phrase(group, english) {
  const parts = (english.match(VARYING) ?? []).map((part) => (part.includes("-") ? day(part) : part));
  return filled(named(group, english.replace(VARYING, "#"), english), parts);
}

/** Counts have no unit, since their labels say what is counted. */
export const unitName = (unit) => (unit ? named("units", unit) : "");

export const withUnit = (words, unit) => (unit === "%" ? t("value.percent", { words }) : `${words}\u00a0${unitName(unit)}`.trim());

/** A value with its unit, or the word for unknown. */
export const amount = (value, unit) => (value == null ? t("value.unknown") : withUnit(number(value), unit));

/** A figure, which may be known only by its bounds. */
export function bounded({ value, at_least: least, at_most: most, unit }) {
  if (value != null || least == null) return amount(value, unit);
  return most == null ? t("value.at_least", { least: amount(least, unit) }) : t("value.range", { least, most: amount(most, unit) });
}

/** The year of spraying that goes with a year's fields. */
export const sprayYear = (year) => phrase("periods", `${year - 1}-08-01 to ${year}-07-31`);

/** The company register writes municipalities in capitals. */
export const placeName = (name) => name?.replace(/\p{Lu}{2,}/gu, (word) => word[0] + word.slice(1).toLowerCase());

/** A firm's name is null where it may be a person's. */
export const firmName = (name, cvr) => name || `CVR ${cvr}`;
