import { card } from "../../static/card.js";
import { DATA, el, load } from "../../static/dom.js";
import { amount, day } from "../../static/format.js";
import { link, notice, page } from "../../static/page.js";
import { bar, choice, controls, lead, longTable, note, numeric, stats, table } from "../../static/parts.js";

const { charities, credit } = DATA;
const CAVEAT = "A score is an opinion under a rubric. A range means that facts are missing, and low data confidence may only mean that little is known.";
const plain = (code) => (code ?? "unknown").toLowerCase().replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
const score = ({ score: whole, score_low: low, score_high: high }) => `${whole ?? `${low} to ${high}`}`;
const claimsZakat = (charity) => charity.wallet_tag === "ZAKAT-ELIGIBLE";

function overview(view) {
  const listed = charities.filter((charity) => !charity.is_hidden);
  const causes = [...new Set(listed.map(({ cause }) => plain(cause)))].sort();
  const shown = listed.filter((charity) => (!view.cause || plain(charity.cause) === view.cause) && (!view.zakat || claimsZakat(charity)));
  const sheet = () => [
    ["EIN", "Charity", "Cause", "Score", "Lowest possible", "Highest possible", "Data confidence", "Claims zakat"],
    ...shown.map((each) => [each.ein, each.name, plain(each.cause), each.score, each.score_low, each.score_high, each.data_confidence, claimsZakat(each)]),
  ];
  return [
    el("h1", {}, "US charities, evaluated"),
    lead("Each evaluation rests on the charity's tax returns and public profiles, and names the source of every fact."),
    view.ein && notice("No evaluation is published for that EIN."),
    !listed.length ? notice("No evaluation is published yet.") : [
      controls(
        choice("cause", "Cause", [["", "All causes"], ...causes.map((cause) => [cause, cause])], view.cause),
        choice("zakat", "Zakat", [["", "All charities"], ["claimed", "Those that say they take it"]], view.zakat)),
      card({ id: "list", title: "Evaluations", period: "By name, and not ranked", credit, rows: sheet },
        note(CAVEAT),
        shown.length ? longTable(["Charity", "Score of 100", "Data confidence"], shown.map((charity) => [
          [link("charities", { ein: charity.ein }, charity.name), el("span", { class: "note" }, plain(charity.cause))],
          numeric(score(charity)), charity.data_confidence,
        ]), 50) : notice("No charity matches both choices.")),
    ],
  ];
}

function dimension(title, { components, rationale }, about) {
  const points = (part) => (part.status === "missing" ? null : part.scored);
  const sheet = () => [["Component", "Points", "Of", "Evidence"], ...components.map((part) => [plain(part.name), points(part), part.possible, part.evidence])];
  return card({ ...about, id: title.toLowerCase(), title, rows: sheet },
    rationale && el("p", {}, rationale),
    table(["Component", "Points"], components.map((part) => [
      [plain(part.name), el("span", { class: "note" }, part.evidence)],
      points(part) == null ? null : numeric(`${part.scored} of ${part.possible}`, bar([(100 * part.scored) / part.possible])),
    ])));
}

const cited = ({ id, claim, source_name: name, source_url: url }) =>
  el("li", {}, `${id} ${claim} `, /^https?:\/\//.test(url) ? el("a", { href: url, rel: "noreferrer nofollow" }, name) : `(${name})`);

function evaluation(charity) {
  const { score_details: details, baseline_narrative: narrative } = charity.document.amalEvaluation;
  const about = { subject: charity.name, period: `Rubric ${charity.rubric_version}, as of ${day(charity.as_of)}`, credit };
  const year = charity.period_end && `Year to ${day(charity.period_end)}`;
  return [
    el("p", { class: "kicker" }, link("charities", {}, "All charities")),
    el("h1", {}, charity.name),
    lead(charity.headline),
    note(`EIN ${charity.document.ein} · ${plain(charity.cause)}`),
    stats([
      { label: "Score of 100", value: score(charity), note: `Impact ${charity.impact}, alignment ${charity.alignment}, risk ${charity.risk}` },
      { label: "Data confidence", value: charity.data_confidence, note: "From 0 to 1" },
      { label: "Revenue", value: charity.revenue_usd, unit: "USD", note: year },
      { label: "Spent on programmes", value: charity.program_ratio == null ? null : amount(100 * charity.program_ratio, "%") },
    ]),
    note(CAVEAT),
    claimsZakat(charity) && notice("The charity says that it takes zakat. This records its own claim, and is no religious ruling."),
    narrative && el("section", { class: "card prose" },
      el("h2", {}, "Summary"),
      el("p", {}, narrative.summary),
      el("ul", { class: "note" }, narrative.all_citations.map(cited)),
      note(charity.written_by === "template" ? "Written from a template." : `Written by the model ${charity.written_by}.`)),
    el("div", { class: "pair" }, dimension("Impact", details.impact, about), dimension("Alignment", details.alignment, about)),
  ];
}

page(async (view) => {
  const ein = view.ein?.replace("-", "");
  return charities.some((charity) => charity.ein === ein) ? evaluation(await load(`charities/${ein}`)) : overview(view);
}, "ein");
