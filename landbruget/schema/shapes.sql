-- The same for an outline wherever its rings start and however its parts are ordered.
CREATE MACRO outline_id(shape) AS left(md5(ST_AsWKB(ST_Normalize(shape))::BLOB), 16);
