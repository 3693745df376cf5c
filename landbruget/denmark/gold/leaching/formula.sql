-- Adds `unfloored_kg_n_per_ha` to a table of NLES5's inputs. It is null where the bracket is not above zero.
-- Soil nitrogen is in tonnes a hectare and other nitrogen in kg, and `_1` and `_2` are one and two years back.
CREATE TEMP MACRO nles5(inputs) AS TABLE
WITH bracketed AS (
    SELECT
        given.*,
        k['tau'] * (year - 1991) AS trend,
        k['mu'] + k[m] + k[w] + k[mp] + k[wp] + k[wc] * (
            k['beta_nt'] * soil_n_t + k['beta_cs'] * spring_n + k['beta_ca'] * autumn_n + k['beta_udb'] * grazing_n
            + k['beta_g0'] * organic_n + k['beta_f0'] * fixed_n
            + k['beta_m1'] * (mineral_n_1 + mineral_n_2 + organic_n_1 + organic_n_2) / 2
            + k['beta_f1'] * (fixed_n_1 + fixed_n_2) / 2
        ) AS bracket,
        k['kappa'] AS kappa,
        if(
            jb <= 3,
            (1 - exp(-k['delta1_sand'] * aa_mm - k['delta2_sand'] * ab_mm)) * exp(-k['nu_sand'] * ap_mm),
            (1 - exp(-k['delta1_loam'] * aa_mm - k['delta2_loam'] * ab_mm)) * exp(-k['nu_loam'] * ap_mm)
        ) * exp(-k['zeta'] * clay_pct) * k['rho'] AS water_and_soil
    FROM query_table(inputs) AS given, (SELECT map(list(term), list(value)) AS k FROM coefficients)
)
SELECT *, CASE WHEN bracket > 0 THEN trend + pow(bracket, kappa) * water_and_soil END AS unfloored_kg_n_per_ha
FROM bracketed;
