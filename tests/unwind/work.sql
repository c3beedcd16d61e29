-- SPDX-License-Identifier: GPL-2.0-or-later
-- Inserts, an index, a join, grouping and sorting.
CREATE TABLE item(id INTEGER PRIMARY KEY, kind INTEGER, name TEXT, price REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO item SELECT i, i * 7919 % 101, printf('item %x', i * 2654435761), i / 7.0 FROM n;
CREATE INDEX by_name ON item(name);
SELECT kind, count(*), avg(price), max(upper(name)) FROM item GROUP BY kind;
SELECT count(*) FROM item a JOIN item b ON a.name = b.name WHERE a.name LIKE '%a%';
UPDATE item SET price = price * 2 WHERE kind % 3 = 0;
SELECT * FROM item ORDER BY price DESC, name LIMIT 5000;
