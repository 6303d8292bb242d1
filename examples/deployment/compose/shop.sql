CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  status text NOT NULL DEFAULT 'new',
  total numeric(12, 2) NOT NULL
);
INSERT INTO orders (total) SELECT n FROM generate_series(1, 1000) n;
