-- The inventory's later years are projections.
CREATE TEMP MACRO factor_year_of(year) AS CASE WHEN year >= 2015 THEN least(year, 2023) END;

-- Warming over 100 years by the IPCC's fifth report, as in the inventory.
CREATE TEMP MACRO co2e(ch4 := 0, n2o := 0) AS 28 * ch4 + 265 * n2o;

CREATE TEMP MACRO as_n2o_t(kg_n) AS kg_n * 44 / 28 / 1000;

-- Of the nitrogen that is spread, 1% is taken to leave the soil as nitrous oxide.
CREATE TEMP MACRO n2o_t_from_spreading(kg_n) AS as_n2o_t(0.01 * kg_n);

-- Decimals add up to the same in any order.
CREATE TEMP MACRO exact_sum(part) AS sum(part::DECIMAL(18, 8))::DOUBLE;
