"""One profile for each company and year, the tables that it is joined from, and the rankings."""
